package fitcmd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
	"github.com/kish-smc/kish/cmd/kish/internal/slurm"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/smc/fit"
)

// openFolder returns the fit that a run folder holds.
func openFolder(ctx context.Context, a *ui.App, folder rundir.Folder, workers int) (*fitRun, error) {
	spec, err := rundir.Read[fitSettings](folder)
	if errors.Is(err, rundir.ErrNoRun) {
		return nil, fmt.Errorf("%w; make one with kish fit --dir", err)
	} else if err != nil {
		return nil, err
	}
	run, err := fitOfSpec(ctx, a, spec, workers)
	if err != nil && ctx.Err() == nil {
		// Not wrapped, as a mistake in the folder is not one on the command line.
		return nil, fmt.Errorf("%s: %v", folder, err)
	} else if err != nil {
		return nil, err
	}
	run.folder = folder
	return run, nil
}

// compareWithFolder refuses a folder that holds another fit. It reports whether the
// folder is new or the run extends it.
func (r *fitRun) compareWithFolder() (changed bool, err error) {
	stored, err := rundir.Read[fitSettings](r.folder)
	if errors.Is(err, rundir.ErrNoRun) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	differences, err := fitDifferences(stored, r.spec)
	if len(differences) > 0 {
		err = fmt.Errorf("%s holds another fit:\n  %s\nGive the same settings to go on with it, or another --dir",
			r.folder, strings.Join(differences, "\n  "))
	}
	return r.spec.Settings.Iterations > stored.Settings.Iterations, err
}

// settle makes the run's folder, or checks and extends the one that is there.
func (r *fitRun) settle(ctx context.Context) error {
	if changed, err := r.compareWithFolder(); err != nil || !changed {
		return err
	}
	// A start that fails must leave no folder, which would refuse the corrected command.
	if err := r.plan.Check(ctx); err != nil {
		return err
	}
	unlock, err := r.folder.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if changed, err := r.compareWithFolder(); err != nil || !changed {
		return err
	}
	// What was merged from shorter chains must not pass for the result of the longer ones.
	for _, name := range rundir.ResultFiles {
		if err := os.Remove(r.folder.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return rundir.Write(r.folder, r.spec)
}

// keepResult leaves a whole result in the folder, with summary.json last.
func (r *fitRun) keepResult(result *fit.Result) error {
	unlock, err := r.folder.Lock(context.Background()) // An interrupt must not lose a finished fit.
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := r.compareWithFolder(); err != nil {
		return errors.New("the fit has been extended or replaced meanwhile")
	}
	files := fitOutputs{OutFlags: ui.OutFlags{Path: r.folder.Path(rundir.DrawsFile), Plot: r.folder.Path(rundir.PlotFile)}}
	if result.Method.Traits().Maximizes {
		files.Path = r.folder.Path(rundir.PathsFile)
	}
	if err := files.write(r.a, result); err != nil {
		return err
	}
	var text, asJSON bytes.Buffer
	for _, warning := range r.a.Warnings() {
		fmt.Fprintln(&text, "warning:", ui.PrintableLines(warning))
	}
	return cmp.Or(r.report(&ui.App{Stdout: &text}, result, nil), r.report(&ui.App{Stdout: &asJSON, JSON: true}, result, nil),
		store.WriteFile(r.folder.Path(rundir.SummaryText), text.Bytes()),
		store.WriteFile(r.folder.Path(rundir.SummaryJSON), asJSON.Bytes()))
}

// loadUnit returns a unit as it was last saved, or else new. Units count from 1.
func (r *fitRun) loadUnit(number int) (*fit.Unit, error) {
	path := r.folder.Checkpoint(number)
	saved, err := store.ReadFile(path) // at once, since on Windows its writer has to wait
	if errors.Is(err, fs.ErrNotExist) {
		return r.plan.NewUnit(number - 1), nil
	} else if err != nil {
		return nil, err
	}
	unit, err := r.plan.LoadUnit(bytes.NewReader(saved))
	if err == nil && unit.Index() != number-1 {
		err = fmt.Errorf("it belongs to unit %d", unit.Index()+1)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %v; delete it to run unit %d afresh", path, err, number)
	}
	return unit, nil
}

func (r *fitRun) loadUnits() ([]*fit.Unit, error) {
	units := make([]*fit.Unit, r.plan.Len())
	errs := make([]error, len(units))
	for i := range units {
		units[i], errs[i] = r.loadUnit(i + 1)
	}
	return units, errors.Join(errs...)
}

// unfinished returns the numbers of the units that have work left.
func unfinished(units []*fit.Unit) []int {
	var numbers []int
	for _, unit := range units {
		if !unit.Done() {
			numbers = append(numbers, unit.Index()+1)
		}
	}
	return numbers
}

// unitList gives "unit 3" or "units 1-4, 7".
func unitList(numbers []int) string {
	if len(numbers) == 1 {
		return "unit " + strconv.Itoa(numbers[0])
	}
	return "units " + strings.ReplaceAll(slurm.Ranges(numbers), ",", ", ")
}
