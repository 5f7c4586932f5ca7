package fitcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
)

func newStatusCommand(a *ui.App) *cobra.Command {
	return &cobra.Command{
		Use:   "status DIR",
		Short: "Show how far each unit of a run folder is",
		Long: `Show each unit of a run folder as of its last checkpoint. A unit is new, queued (in
Slurm), running, stopped, finished or damaged. The folder is only read.`,
		Example: "  kish status run",
		Args:    ui.Arguments("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return showStatus(cmd.Context(), a, rundir.Folder(args[0]))
		},
	}
}

type unitStatus struct {
	Unit  int        `json:"unit"`
	Name  string     `json:"name"`
	State string     `json:"state"`
	Done  int        `json:"done"`
	Total int        `json:"total"`
	Saved *time.Time `json:"saved"`
	Job   *string    `json:"job"`

	reason string // why Slurm holds it back
}

func (r *fitRun) statusOf(number int, queue fitQueue) unitStatus {
	busy := r.folder.Busy(number) // First, or a unit that ends just now would look stopped.
	unit, err := r.loadUnit(number)
	if err != nil {
		r.a.Warn("damaged", "%v", err)
		unit = r.plan.NewUnit(number - 1)
	}
	s := unitStatus{Unit: number, Name: unit.Name()}
	s.Done, s.Total = unit.Progress()
	if info, err := os.Stat(r.folder.Checkpoint(number)); err == nil {
		s.Saved = new(info.ModTime().UTC().Truncate(time.Second))
	}
	task, queued := queue.tasks[number]
	if queued {
		s.Job = new(fmt.Sprintf("%s_%d", task.Job.ID, task.Task))
	}
	switch {
	case err != nil:
		s.State = "damaged"
	case unit.Done():
		s.State = "finished"
	case busy:
		s.State = "running"
	case queued:
		s.State, s.reason = "queued", task.Reason
	case s.Saved != nil:
		s.State = "stopped"
	default:
		s.State = "new"
	}
	return s
}

func showStatus(ctx context.Context, a *ui.App, folder rundir.Folder) error {
	run, err := openFolder(ctx, &ui.App{Stderr: io.Discard}, folder, 0) // Warnings about the data are the fit's.
	if err != nil {
		return err
	}
	run.a = a
	queue, err := readFitQueue(ctx, folder)
	if err != nil && !errors.Is(err, exec.ErrNotFound) { // A folder may be copied off its cluster.
		a.Warn("queue", "%v", err)
	}
	units := make([]unitStatus, run.plan.Len())
	states := map[string]int{}
	for i := range units {
		units[i] = run.statusOf(i+1, queue)
		states[units[i].State]++
	}
	settings, finished := run.spec.Settings, states["finished"]
	result := ui.Object{
		"model": settings.Model, "data": settings.Data, "method": settings.Method,
		"units": units, "finished": finished, "complete": finished == len(units), "warnings": a.Warnings(),
	}
	return a.Report(result, func(w io.Writer) {
		fmt.Fprintf(w, "%s on %s, by %s\n\n", ui.Printable(settings.Model), ui.Printable(settings.Data), settings.Method)
		fmt.Fprintln(w, "unit\tname\tstate\tprogress\tsaved")
		for _, s := range units {
			s.describe(w)
		}
		fmt.Fprintf(w, "\n%d of %d units finished.", finished, len(units))
		switch {
		case finished == len(units):
			fmt.Fprintf(w, " For the result: kish merge %s", shellPath(folder))
		case states["running"]+states["queued"] == 0:
			fmt.Fprint(w, " Nothing is working on the rest: run the same kish fit command to go on.")
		}
		fmt.Fprintln(w)
	})
}

func (s unitStatus) describe(w io.Writer) {
	state, saved := s.State, "never"
	if s.Job != nil && s.State != "finished" {
		state += " as job " + *s.Job
	}
	if s.reason != "" && s.reason != "None" {
		state += " (" + ui.Printable(s.reason) + ")"
	}
	if s.Saved != nil {
		saved = max(time.Since(*s.Saved), 0).Truncate(time.Second).String() + " ago"
	}
	fmt.Fprintf(w, "%d\t%s\t%s\t%3d%%  %s of %s\t%s\n",
		s.Unit, ui.Printable(s.Name), state, 100*s.Done/max(s.Total, 1), words.Count(s.Done), words.Count(s.Total), saved)
}
