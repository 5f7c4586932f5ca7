package run

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/kish-smc/kish/internal/memory"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/smooth"
)

// Smoothing are the settings of a smoother. The zero value draws paths through all the rows.
type Smoothing struct {
	Lag      *int // if set, each estimate uses only so many later rows, and no paths are drawn
	Paths    int  // by default as many as particles
	Method   smooth.Method
	MaxBytes int64 // of the histories that are held at once; by default smooth.DefaultMaxBytes
	// Reserved, if set, is told before the work how much memory the history of a lone series needs.
	Reserved func(need string)
}

// Smoothed describes a smoother's work.
type Smoothed struct {
	Method string // exact, backward, ancestral or fixed-lag
	Paths  int
	Bytes  int64
	MinESS float64 // of an estimate
	MinAt  string  // names its row
}

// A smoother holds each row's estimate back until the later rows are in.
type smoother struct {
	Smoothing
	r        *runner
	Step     func(lang.Row) (smc.Report, error)
	history  *smooth.History[float64, lang.Row] // nil for a fixed lag
	options  smooth.Options
	at       hindsight
	rows     []lang.Row // for an ensemble's paths
	waiting  []Estimate // from row number r.recorded
	borrowed int64      // of the job's budget
}

func newSmoother(r *runner) (*smoother, error) {
	s, result := &smoother{Smoothing: *r.Smooth, r: r}, &r.result.Smoother
	o := smooth.Options{
		Method: s.Method, Paths: s.Paths, Seed: r.Seed, Workers: r.Workers,
		MaxBytes: math.MaxInt64, // reserve applies the limit, to the table's rows as well.
		Progress: func(done, total int) { r.Progress("smoothing", float64(done)/float64(total)/2) },
	}
	*result = Smoothed{Method: "fixed-lag", Paths: cmp.Or(s.Paths, r.Particles), MinESS: math.Inf(1)}
	if s.Lag != nil {
		if s.Paths != 0 || s.Method != smooth.Auto {
			return nil, usage.Errorf("--lag draws no paths, so it cannot go with --paths or --method")
		}
		if r.ensemble != nil {
			at, bytes, err := r.ensemble.fixedLag(*s.Lag, o)
			if s.at = at; err != nil {
				return nil, err
			}
			return s, s.reserve(bytes / int64(*s.Lag+1))
		}
		fixed, err := smooth.NewFixedLag(r.filter, *s.Lag, o)
		if err != nil {
			return nil, err
		}
		s.Step, s.at = fixed.Step, func(row int) (summarizer, float64) {
			state := fixed.Estimate(row)
			return state, state.ESS
		}
		return s, s.reserve(fixed.Bytes() / int64(*s.Lag+1))
	}
	var err error
	if s.history, err = smooth.NewHistory(r.filter, o); err != nil {
		return nil, usage.Errorf("%w; --method ancestral and --lag serve any model", err)
	}
	if why := r.data.Text.Lacks((*smc.Densities[float64, lang.Row])(nil)); why != nil && s.Method == smooth.Auto && s.history.Method() == smooth.Ancestral && !r.data.BuiltIn {
		r.Rows.Warn("ancestral", "smoothing falls back to ancestral paths, which are rougher at early rows: %v", why)
	}
	s.Step, result.Method = s.history.Step, s.history.Method().String()
	if r.ensemble == nil {
		return s, s.reserve(s.history.Bytes(1))
	}
	// The members share the paths, and each worker holds the history of one.
	n := len(r.ensemble.members)
	o.Paths = (result.Paths + n - 1) / n
	s.options, result.Paths = o, n*o.Paths
	r.filter.OnRescue(0, nil)
	histories := s.history.Bytes(min(r.Workers, n))
	if r.filter.Inference() != smc.Solved {
		histories = histories * int64(r.job.sample.Particles) / int64(r.Particles)
	}
	return s, s.reserve(histories + int64(len(r.ensemble.state))*pileBytes(n) + 8*int64(n))
}

// reserve says how much memory the history will take, and refuses too much.
func (s *smoother) reserve(perRow int64) error {
	const readerBytes = 500 // a row as it was read, waiting to be written
	r, limit := s.r, cmp.Or(s.MaxBytes, smooth.DefaultMaxBytes)
	perRow += readerBytes + 16*int64(len(r.data.Rows.Table().Columns()))
	rows, atLeast, err := s.countRows(int(min(limit/perRow, math.MaxInt32-1)))
	if err != nil {
		return err
	}
	bytes := float64(rows) * float64(perRow)
	what, cure := words.Plural(rows, "row"), "give a shorter --lag"
	if s.Lag == nil {
		cure = "give --lag"
	}
	if r.filter.Inference() != smc.Solved {
		what, cure = what+" and "+words.Plural(r.Particles, "particle"), "use fewer particles (-n), or "+cure
	}
	if r.ensemble != nil {
		what, cure = what+" at "+words.Plural(len(r.ensemble.members), "draw"), cure+" or --draws 0"
	}
	need := fmt.Sprintf("the history of %s%s needs %s of memory", atLeast, what, humanize.SIWithDigits(bytes, 1, "B"))
	if bytes > float64(limit) {
		return fmt.Errorf("%s, and the limit is %s; raise --max-memory, or %s", need, humanize.Bytes(uint64(limit)), cure)
	}
	const perPath = 40 // the scratch of summaries, besides the states
	if err := memory.Check(bytes + float64(s.Paths)*float64(8*r.data.Text.Width()+perPath)); err != nil {
		return fmt.Errorf("cannot keep the history: %w; %s", err, cure)
	}
	if r.result.Smoother.Bytes = int64(bytes); s.Reserved != nil && !r.job.isPanel() {
		s.Reserved(need)
	}
	if s.Lag == nil && r.passing {
		s.borrowed = int64(bytes)
		r.job.borrow(s.borrowed, limit)
	} else if s.Lag == nil && r.job.kept.Add(int64(bytes)) > limit {
		return fmt.Errorf("the histories of the series need more than the limit of %s together; raise --max-memory, or %s", humanize.Bytes(uint64(limit)), cure)
	}
	return nil
}

// countRows returns how many rows must be held at once. It keeps no more than will fit.
func (s *smoother) countRows(fit int) (rows int, atLeast string, err error) {
	data, most := s.r.data.Rows, math.MaxInt
	if s.Lag != nil {
		if most = *s.Lag + 1; data.Table().Live() {
			return most, "", nil
		} else if s.r.job.isPanel() { // To read ahead would disturb the other series.
			return min(most, data.Len()), "", nil
		}
	}
	ahead, err := data.Peek(min(most, fit+1))
	switch {
	case err != nil || len(ahead) <= fit:
		return len(ahead), "", err
	case data.Table().Progress() == 0: // A pipe may have no end.
		return len(ahead), "at least ", nil
	}
	for rows < most {
		switch _, err := data.Next(); err {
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

func (s *smoother) hold(e Estimate, y lang.Row) error {
	if s.r.ensemble != nil && s.Lag == nil {
		s.rows = append(s.rows, y)
	}
	e.Checks = slices.Clone(e.Checks)
	if s.waiting = append(s.waiting, e); s.Lag == nil || len(s.waiting) <= *s.Lag {
		return nil
	}
	return s.release()
}

// release records the oldest row that is waiting.
func (s *smoother) release() error {
	e, result := &s.waiting[0], &s.r.result.Smoother
	state, ess := s.at(s.r.recorded)
	if s.waiting = s.waiting[1:]; ess < result.MinESS {
		result.MinESS, result.MinAt = ess, s.r.data.Rows.Where(e.Row)
	}
	merged := ess < min(leastPaths, float64(result.Paths)/4)
	if e.Report.Reliable && merged && s.r.result.Verdict.Reliable() {
		s.r.result.Verdict.fail(s.r, e.Row.Line, fmt.Sprintf("the paths have merged into about %s at %s, so the estimates there are rough and their bands too narrow; %s",
			words.Short(ess), s.r.data.Rows.Where(e.Row), s.cure()))
	}
	e.Report.Reliable = e.Report.Reliable && !merged
	return s.r.record(e, state)
}

func (s *smoother) releaseAll(ctx context.Context) error {
	for rows := len(s.waiting); len(s.waiting) > 0; {
		if err := cmp.Or(ctx.Err(), s.release()); err != nil {
			return err
		}
		s.r.Progress("smoothing", 1-float64(len(s.waiting))/float64(rows)/2)
	}
	return nil
}

func (s *smoother) finish(ctx context.Context) (err error) {
	r := s.r
	if s.history != nil && r.ensemble != nil {
		if s.at, err = r.ensemble.paths(ctx, s.rows, s.options); err != nil {
			return err
		}
	} else if s.history != nil {
		paths, err := s.history.Paths(ctx)
		if err != nil {
			return err
		}
		room := new(smc.Snapshot[float64])
		s.at = func(row int) (summarizer, float64) { return pathsAt{paths, row, room}, paths.ESS(row) }
	}
	if err := s.releaseAll(ctx); err != nil {
		return err
	}
	last, _ := s.at(r.recorded - 1)
	r.result.State = r.data.Locate(last.Summarize(nil, levels...))
	return nil
}

// pathsAt gathers a row's states only if they are summarised.
type pathsAt struct {
	paths *smooth.Paths[float64]
	row   int
	room  *smc.Snapshot[float64]
}

func (p pathsAt) Summarize(dst []smc.Summary, levels ...float64) []smc.Summary {
	return p.paths.EstimateIn(p.room, p.row).Summarize(dst, levels...)
}

// leastPaths is the ESS below which a row's smoothed estimate cannot be believed.
const leastPaths = 14

func (s *smoother) cure() string {
	switch {
	case s.Lag != nil:
		return "use more particles (-n) or a shorter --lag"
	case s.history.Method() == smooth.Ancestral:
		return "use more particles (-n), or give --lag"
	}
	return "use more particles (-n)"
}

// affordable returns a number of particles whose history fits the limit, for a model whose
// particles are wide since they carry covariances. They are also worth more.
func (r *runner) affordable(built model) int {
	const fewest = 1000
	width, inference := r.ownWidth(built)
	if inference != smc.Marginalized || r.Smooth.Lag != nil {
		return r.Particles
	}
	room := int(min(cmp.Or(r.Smooth.MaxBytes, smooth.DefaultMaxBytes)/4, 1<<30)) / (8*(width+smc.Width(built)) + 8)
	rows, _ := r.data.Rows.Peek(room / fewest) // An error comes again when its row is taken.
	return min(max(room/max(len(rows), 1), fewest), r.Particles)
}
