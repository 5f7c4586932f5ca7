package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/memory"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/smooth"
)

// smoothing is "kish smooth": a filter's run whose rows wait for the later ones.
type smoothing struct {
	paths, lag       int // noLag draws paths through all the rows
	method, maxBytes string

	options      smooth.Options
	smoother     smoother
	bar          *ui.Progress
	limit, bytes int64
	waiting      []filteredRow // from row number run.recorded

	lowest   float64 // ESS of an estimate
	lowestAt string
}

type filteredRow struct {
	row    series.Row
	report smc.Report
}

const noLag = -1

func newSmoothCommand(a *ui.App) *cobra.Command {
	f, s := filterFlags{replicates: 1}, new(smoothing)
	cmd := &cobra.Command{
		Use:   "smooth MODEL DATA",
		Short: "Estimate the hidden state at each row from the later rows too",
		Long: `Filter DATA, and then draw paths backwards through it, so that the estimate at each row
uses all the rows. With --lag it uses only so many later ones, in memory that does not
grow, and a pipe's rows are answered as soon as those have arrived.`,
		Example: `  kish smooth local-level nile.csv --plot level.png
  kish smooth sv dax.csv --paths 1000 --out volatility.csv
  sensor | kish smooth cv - --lag 10 --out -`,
		Args: ui.Arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.whole = !cmd.Flags().Changed("lag"); f.whole {
				s.lag = noLag
			}
			if err := s.setOptions(&f.model); err != nil {
				return err
			}
			return runFilter(cmd.Context(), a, args[0], args[1], &f)
		},
	}
	f.out.Add(cmd, "write each row's estimates")
	f.out.AddPlot(cmd, "draw the state and the filter's ESS")
	f.model.add(cmd)
	ui.CountVar(cmd, &s.paths, "paths", "", 0, 1, smc.MaxParticles, "the number of paths (default as many as particles)")
	ui.ChoiceVar(cmd, &s.method, "method", "", []string{smooth.Backward.String(), smooth.Ancestral.String()}, "how to draw paths, by default backward if the model allows")
	ui.CountVar(cmd, &s.lag, "lag", "", 0, 0, math.MaxInt32-1, "use only the N rows after each, and draw no paths")
	cmd.Flags().StringVar(&s.maxBytes, "max-memory", "2GB", "refuse a history over this `SIZE`")
	f.extensions = []*extension{
		{start: s.start, finish: s.finish, plot: s.plot, result: s.result, summarize: s.describe},
		newForecast(cmd), newGate(cmd),
	}
	ui.ChoiceVar(cmd, &f.onError, "on-error", "stop", []string{"stop", "skip"}, "what to do at a row that is unreadable or impossible")
	return cmd
}

func (s *smoothing) setOptions(f *modelFlags) error {
	limit, err := humanize.ParseBytes(s.maxBytes)
	switch {
	case err != nil || limit == 0 || limit > math.MaxInt64:
		return ui.Usagef("--max-memory %s: give a size such as 500MB or 8GB", s.maxBytes)
	case s.lag != noLag && (s.paths != 0 || s.method != ""):
		return ui.Usagef("--lag draws no paths, so it cannot go with --paths or --method")
	}
	s.options = smooth.Options{
		Method: map[string]smooth.Method{smooth.Backward.String(): smooth.Backward, smooth.Ancestral.String(): smooth.Ancestral}[s.method],
		Paths:  s.paths, Seed: f.seed, Workers: f.workers,
		MaxBytes: math.MaxInt64, // start applies the limit, to the table's rows as well.
		Progress: func(done, total int) { s.bar.Set(float64(done) / float64(total) / 2) },
	}
	s.maxBytes, s.limit = humanize.Bytes(limit), int64(limit)
	return nil
}

func (s *smoothing) start(run *filterRun) (err error) {
	if s.smoother, err = run.filter.smoother(s.lag, s.options); err != nil {
		return ui.Usagef("%w; --method ancestral and --lag serve any model", err)
	}
	if why := run.job.model.noDensity; why != nil && s.lag == noLag && s.method == "" {
		run.job.app.Warn("ancestral", "smoothing falls back to ancestral paths, which are rougher at early rows: %v", why)
	}
	run.filter, s.lowest = s.smoother, math.Inf(1)
	run.delay = func(row series.Row, report smc.Report) error {
		if s.waiting = append(s.waiting, filteredRow{row, report}); s.lag == noLag || len(s.waiting) <= s.lag {
			return nil
		}
		return s.release(run)
	}
	return s.reserve(run.job)
}

// reserve says how much memory the history will take, and refuses too much.
func (s *smoothing) reserve(j *job) error {
	const readerBytes = 500 // a row as it was read, waiting to be written
	perRow := s.smoother.rowBytes() + readerBytes + 16*int64(len(j.data.Table().Columns()))
	rows, atLeast, err := s.countRows(j, int(min(s.limit/perRow, math.MaxInt32-1)))
	if err != nil {
		return err
	}
	bytes := float64(rows) * float64(perRow)
	need := fmt.Sprintf("the history of %s%s and %s needs %s of memory",
		atLeast, words.Plural(rows, "row"), words.Plural(j.flags.particles, "particle"), humanize.SIWithDigits(bytes, 1, "B"))
	cure := "use fewer particles (-n) or a shorter --lag"
	if s.lag == noLag {
		cure = "use fewer particles (-n) or --paths, or give --lag"
	}
	if bytes > float64(s.limit) {
		return fmt.Errorf("%s, and the limit is %s; raise --max-memory, %s", need, s.maxBytes, cure)
	}
	const perPath = 40 // the scratch of summaries, besides the states
	shape, _ := j.inspect()
	if err := memory.Check(bytes + float64(s.paths)*float64(shape.particleBytes+perPath)); err != nil {
		return fmt.Errorf("cannot keep the history: %w; %s", err, cure)
	}
	s.bytes = int64(bytes)
	fmt.Fprintln(j.app.Stderr, "note:", need)
	return nil
}

// countRows returns how many rows must be held at once. It keeps no more than will fit.
func (s *smoothing) countRows(j *job, fit int) (rows int, atLeast string, err error) {
	most := math.MaxInt
	if s.lag != noLag {
		most = s.lag + 1
	}
	if j.live {
		return most, "", nil
	}
	ahead, err := j.data.Peek(min(most, fit+1))
	switch {
	case err != nil || len(ahead) <= fit:
		return len(ahead), "", err
	case j.data.Table().Progress() == 0: // A pipe may have no end.
		return len(ahead), "at least ", nil
	}
	for rows < most {
		switch _, err := j.data.Next(); err {
		case nil:
			rows++
		case series.ErrNoRow:
		case io.EOF:
			return rows, "", nil
		default:
			return 0, "", err
		}
	}
	return rows, "", nil
}

// release records the oldest row that is waiting.
func (s *smoothing) release(run *filterRun) error {
	next := s.waiting[0]
	s.waiting = s.waiting[1:]
	estimate := s.smoother.at(run.recorded)
	if estimate.ess < s.lowest {
		s.lowest, s.lowestAt = estimate.ess, run.job.data.Where(next.row)
	}
	run.setState(estimate.summarize)
	return run.record(next.row, next.report)
}

func (s *smoothing) finish(ctx context.Context, run *filterRun) error {
	j := run.job
	s.bar = j.app.Progress("smoothing")
	defer s.bar.Done()
	if err := s.smoother.draw(ctx); err != nil {
		return err
	}
	for rows := len(s.waiting); len(s.waiting) > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.release(run); err != nil {
			return err
		}
		s.bar.Set(1 - float64(len(s.waiting))/float64(rows)/2)
	}
	run.state = s.smoother.at(run.recorded-1).summarize(run.state, levels...)
	if isCollapse(s.lowest, min(s.pathCount(j), j.flags.particles)) && (run.ess.Collapses == 0 || s.smoother.method() != smooth.Backward.String()) {
		cure := "use more particles (-n)"
		if s.lag != noLag {
			cure += " or a shorter --lag"
		} else if s.smoother.method() == smooth.Ancestral.String() {
			cure += ", or give --lag"
		}
		j.app.Warn("merged", "the paths have merged into about %s at %s, so the estimates there are rough and their bands too narrow; %s",
			words.Short(s.lowest), s.lowestAt, cure)
	}
	return nil
}

func (s *smoothing) plot(run *filterRun, _ *plots.Run) {
	run.history.title += ", smoothed"
	if s.lag != noLag {
		run.history.title += " with a lag of " + words.Plural(s.lag, "row")
	}
}

func (s *smoothing) pathCount(j *job) int { return cmp.Or(s.paths, j.flags.particles) }

func (s *smoothing) result(run *filterRun, result ui.Object) {
	smoother := ui.Object{"method": s.smoother.method(), "bytes": s.bytes, "ess": ui.Object{"min": s.lowest}}
	if s.lag == noLag {
		smoother["paths"] = s.pathCount(run.job)
	} else {
		smoother["lag"] = s.lag
	}
	result["smoother"] = smoother
}

func (s *smoothing) describe(run *filterRun, w io.Writer) {
	how := words.Plural(s.pathCount(run.job), s.smoother.method()+" path")
	if s.lag != noLag {
		how = "a lag of " + words.Plural(s.lag, "row")
	}
	fmt.Fprintf(w, "Smoother\t%s, lowest ESS %s at %s\n", how, words.Short(s.lowest), ui.Printable(s.lowestAt))
}
