package cli

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/checkpoint"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

// savedRun is the header of a checkpoint. docs/files.md describes it, and its keys are fixed.
type savedRun struct {
	Model      string                      `json:"model"`
	Params     map[string]savedParam       `json:"params"`
	Settings   map[string]string           `json:"settings"`
	Memo       map[string]checkpoint.Float `json:"memo"`
	Series     series.State                `json:"series"`
	ESS        essTally                    `json:"ess"`
	Errors     errorTally                  `json:"errors"`
	Impossible int                         `json:"impossible"`
	Table      tableMark                   `json:"table"`
}

type savedParam struct {
	Value float64 `json:"value"`
	From  origin  `json:"from"`
}

// saver keeps a run's checkpoint. A nil saver does nothing.
type saver struct {
	run  *filterRun
	path string
	pipe bool
	lock *flock.Flock

	old   *savedRun // nil for a new run
	file  *os.File
	body  io.Reader
	table *growingTable // nil unless --out is an ordinary file

	savedLines int
	err        error // of a periodic save
}

// openSaver reads any checkpoint, and gives the job the defaults that it was started with.
func openSaver(run *filterRun, pipe bool) (*saver, error) {
	s := &saver{run: run, path: run.flags.checkpoint, pipe: pipe, lock: flock.New(run.flags.checkpoint + ".lock")}
	// Where files cannot be locked, the run goes ahead without.
	if locked, err := s.lock.TryLock(); err == nil && !locked {
		return nil, fmt.Errorf("%s is in use by another kish; wait for it to end", s.path)
	}
	store.Sweep(s.path)
	if out := run.flags.out.Path; out != "" && !ui.IsPipe(out) {
		store.Sweep(out)
	}
	if err := s.read(); err != nil {
		s.close()
		return nil, s.refuse(err)
	}
	return s, nil
}

func (s *saver) refuse(cause error) error {
	return fmt.Errorf("cannot go on from %s: %w; the file is left alone, so remove it or name another to start again", s.path, cause)
}

func (s *saver) read() (err error) {
	if s.file, err = os.Open(s.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return errors.Unwrap(err)
	}
	info, err := s.file.Stat()
	if err != nil {
		return err
	}
	s.old = new(savedRun)
	if s.body, err = checkpoint.Read(s.file, info.Size(), s.old); err != nil {
		return err
	}
	j := s.run.job
	if name := modelIdentity(j.model); s.old.Model != name {
		return fmt.Errorf("it is of another model, %s, not %s", s.old.Model, name)
	}
	for i, p := range j.model.params {
		saved := s.old.Params[p.Name]
		if saved.From == fromData && j.origin[i] == byDefault {
			j.values[i], j.origin[i] = saved.Value, fromData
		}
		if j.values[i] != saved.Value {
			return fmt.Errorf("it has other parameters, and needs -p %s=%v", p.Name, saved.Value)
		}
	}
	for key, v := range s.old.Memo {
		j.memo[key] = float64(v)
	}
	j.resumed, j.proposal = true, cmp.Or(j.proposal, s.old.Settings["--proposal"])
	return nil
}

// modelIdentity knows a text model by its text, wherever the file is.
func modelIdentity(m *model) string {
	if m.source == nil {
		return m.name
	}
	return fmt.Sprintf("text %.8x", sha256.Sum256(m.source))
}

func (s *saver) close() {
	s.file.Close()
	if s.lock.Locked() {
		// Unix removes the name while it is still locked; Windows can only once it is not.
		err := os.Remove(s.lock.Path())
		if _ = s.lock.Unlock(); err != nil {
			os.Remove(s.lock.Path())
		}
	}
}

// resume restores the run, if there is a checkpoint, and opens its table.
func (s *saver) resume() error {
	run, j, f := s.run, s.run.job, s.run.job.flags
	timeColumn := series.NoTime
	if j.data.HasTime() {
		timeColumn = table.Fold(j.data.TimeName())
	}
	for flag, value := range map[string]any{
		"--particles": f.particles, "--resampler": f.resampler, "--threshold": f.threshold, "--seed": f.seed,
		"--proposal": j.proposal, "--returns": f.returns, "--time": timeColumn, "--time-unit": j.data.Unit(),
		"--column": table.Fold(strings.Join(j.data.Columns(), ",")),
	} {
		run.settings[flag] = fmt.Sprint(value)
	}
	if s.old != nil {
		if err := s.restore(); err != nil {
			return s.refuse(err)
		}
	}
	return s.openTable()
}

func (s *saver) restore() error {
	run, old := s.run, s.old
	flags := slices.AppendSeq(slices.Collect(maps.Keys(run.settings)), maps.Keys(old.Settings))
	slices.Sort(flags)
	for _, flag := range flags {
		if was, now := old.Settings[flag], run.settings[flag]; was != now {
			return fmt.Errorf("it was made with %s %s, and this run has %s", flag, cmp.Or(was, "unset"), cmp.Or(now, "it unset"))
		}
	}
	if err := run.filter.Restore(s.body); err != nil {
		return err
	}
	s.file.Close() // Windows cannot replace a file that is open.
	run.ess, run.errors.Sums, run.impossible = old.ESS, old.Errors.Sums, old.Impossible
	s.savedLines = old.Series.Whole.Lines
	return run.job.data.Resume(old.Series, s.pipe)
}

func (s *saver) openTable() (err error) {
	run, out := s.run, s.run.flags.out
	if out.Path == "" {
		return nil
	}
	if ui.IsPipe(out.Path) {
		run.table, err = run.job.app.CreateTable(out, run.columns())
		return err
	}
	var mark tableMark
	if s.old != nil {
		mark = s.old.Table
	}
	var continued bool
	if s.table, continued, err = openGrowingTable(out, run.columns(), mark, run.ess.Steps); err != nil {
		return err
	}
	newWriter := table.NewWriter
	if continued {
		newWriter = table.ResumeWriter
	} else if s.old != nil {
		run.job.app.Warn("table", "%s is a new table, without the %s that %s had taken", out.Path, words.Plural(run.ess.Steps, "row"), s.path)
	}
	run.table = &ui.TableFile{newWriter(s.table, out.TableFormat(), run.columns()), s.table}
	return nil
}

// save writes the checkpoint, after the rows of the table that it vouches for.
func (s *saver) save() error {
	if s == nil || s.run.job.data.State().Whole.Lines == s.savedLines {
		return nil
	}
	run, j := s.run, s.run.job
	saved := savedRun{
		Model: modelIdentity(j.model), Params: map[string]savedParam{}, Settings: run.settings, Memo: map[string]checkpoint.Float{},
		Series: *j.data.State(), ESS: run.ess, Errors: run.errors, Impossible: run.impossible,
	}
	for i, p := range j.model.params {
		saved.Params[p.Name] = savedParam{j.values[i], j.origin[i]}
	}
	for key, v := range j.memo {
		saved.Memo[key] = checkpoint.Float(v)
	}
	if s.old != nil {
		saved.Table = s.old.Table
	}
	if run.table != nil {
		if err := run.table.Flush(); err != nil && !errors.Is(err, ui.ErrOutputClosed) {
			return err
		}
	}
	if s.table != nil {
		var err error
		if saved.Table, err = s.table.secure(run.ess.Steps); err != nil {
			return err
		}
	}
	if err := store.Write(s.path, func(w io.Writer) error { return checkpoint.Write(w, saved, run.filter.Save) }); err != nil {
		return err
	}
	s.savedLines = saved.Series.Whole.Lines
	return nil
}

// periodically saves on a goroutine of its own, so that a stream that has gone quiet is
// saved too. It returns the function that stops it.
func (s *saver) periodically() (stop func()) {
	const (
		usual       = time.Second
		workPerSave = 20 // By default, saving takes at most 5% of the time.
	)
	if s == nil {
		return func() {}
	}
	done, every := make(chan struct{}), s.run.flags.checkpointEvery
	var wg sync.WaitGroup
	wg.Go(func() {
		for wait := cmp.Or(every, usual); ; {
			select {
			case <-done:
				return
			case <-time.After(wait):
			}
			s.run.mu.Lock()
			start := time.Now()
			if !s.run.torn && s.run.ess.Steps > 0 && s.err == nil {
				s.err = s.save()
			}
			s.run.mu.Unlock()
			wait = cmp.Or(every, max(usual, workPerSave*time.Since(start)))
		}
	})
	return func() {
		close(done)
		wg.Wait()
	}
}

func (s *saver) describe(w io.Writer) {
	if s != nil && s.old != nil {
		fmt.Fprintf(w, "Checkpoint\t%s had %s, and this run added %s\n",
			ui.Printable(s.path), words.Plural(s.old.ESS.Steps, "row"), words.Count(s.run.ess.Steps-s.old.ESS.Steps))
	}
}
