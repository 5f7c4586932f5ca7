package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/memory"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

type (
	model  = smc.Model[float64, lang.Row]
	filter = smc.Filter[float64, lang.Row]
)

// A runner takes one series through the model. Its options have its own seed, and hand on its
// warnings in the order of the table.
type runner struct {
	Options
	job        *job
	rows       *series.Reader
	chooses    bool            // the number of particles
	data       *catalog.Series // nil until it is needed
	built      model
	components []smc.Component
	measured   []smc.Component
	collectors []collector
	gate       gateWatch
	surprise   surpriseWatch
	result     Result

	filter   *filter   // nil until it is needed, and in a panel once it is not
	ensemble *ensemble // nil without draws
	smoother *smoother // nil for a filter
	desk     *desk     // where its rows go, during its turn

	watched    watchedContext
	latest     Estimate
	recorded   int          // estimates, in this run
	kept       []series.Row // for replicates
	future     []series.Row // the last rows, if they give inputs for the forecast
	impossible int          // rows skipped

	places      []int // of its lines in the batch
	lines       int   // that batches have had of it
	passing     bool  // it begins and ends in one turn
	torn, ended bool
}

func (r *runner) taken() int { return r.rows.State().Rows }

func (j *job) newRunner(rows *series.Reader) *runner {
	r := &runner{Options: j.Options, job: j, rows: rows, chooses: j.Particles == 0}
	j.bySeries[rows], rows.Warn, r.Rows.Warn = r, r.warn, r.warn
	if j.isPanel() {
		r.Seed, r.Progress = random.DeriveText(j.Seed, rows.Key()), func(string, float64) {}
	}
	return r
}

// suit gives the series its model. That may read ahead in the table.
func (r *runner) suit(m *catalog.Model, earlier *catalog.Track) error {
	data, err := m.Suit(r.rows, r.Rows, earlier)
	if r.ended = errors.Is(err, series.ErrNoRow); r.ended {
		r.warn("empty series", "left out: %v", err)
		return nil
	} else if err != nil {
		return err
	}
	r.data, r.Settings, r.result.Group = data, r.For(data), r.rows.Key()
	if r.built, err = data.Build(data.Values()); err != nil {
		return err
	}
	r.components = data.Components()
	r.collectors = []collector{&r.result.Verdict, &r.result.ESS, &r.gate, &r.surprise, &r.result.Checks, &r.result.Errors}
	r.result.Errors.findTruth(r)
	return r.findMeasured(r.built)
}

// begin makes the filter, unless there is one.
func (r *runner) begin() (err error) {
	if r.data == nil && !r.ended {
		err = r.suit(r.job.model, nil)
	}
	if r.filter != nil || r.ended || err != nil {
		return err
	}
	if r.Smooth != nil && r.chooses {
		r.Particles = r.affordable(r.built)
	}
	if d := r.desk; d != nil && d.spare != nil {
		r.filter, d.spare = d.spare, nil
		err = r.filter.Reset(r.built, r.Seed)
	} else {
		r.filter, err = r.newFilter(r.built, min(r.Replicates+r.Forecast, 2))
	}
	if err != nil {
		return err
	}
	if r.job.sample.Picks != nil {
		var spare *ensemble
		if d := r.desk; d != nil {
			spare, d.spareEnsemble = d.spareEnsemble, nil
		}
		if r.ensemble, err = newEnsemble(r, spare); err != nil {
			return err
		}
	}
	if r.filter.OnGate(r.following); r.Smooth != nil {
		r.smoother, err = newSmoother(r)
	}
	return err
}

// An answerer is a filter, or an ensemble of them.
type answerer interface {
	summarizer
	Check(dst []smc.Check, y lang.Row) ([]smc.Check, error)
	Forecast(ctx context.Context, rows []lang.Row, levels ...float64) ([]smc.Forecast, error)
}

func (r *runner) answerer() answerer {
	if r.ensemble != nil {
		return r.ensemble
	}
	return r.filter
}

// following returns the series' next row, for the gate.
func (r *runner) following() (lang.Row, bool) {
	if r.job.input.Live() && !r.data.Rows.ReadPastDue() {
		return lang.Row{}, false
	}
	return r.data.Following()
}

// warn counts as one kind what differs only by its series.
func (r *runner) warn(kind, format string, args ...any) {
	if strings.HasPrefix(kind, "unreliable") && r.job.isPanel() {
		kind = "unreliable"
	}
	if r.desk == nil {
		r.job.Rows.Warn(kind, format, args...)
	} else {
		r.desk.warn(kind, format, args)
	}
}

func (r *runner) findMeasured(built model) error {
	observer, err := smc.As[smc.Observer[float64, lang.Row]](built)
	switch {
	case err == nil:
		r.measured = observer.Measured()
	case r.Check:
		return usage.Errorf("--check needs to predict the measurements: %w", err)
	case r.Gate != 0:
		return usage.Errorf("--gate needs to predict the measurements: %w", err)
	case r.Forecast > 0:
		r.Rows.Warn("forecast", "only the state is forecast: %v", err)
	}
	return nil
}

// newFilter first refuses what so many such filters at once would not get of memory.
func (r *runner) newFilter(built model, filters int) (*filter, error) {
	options, err := r.options()
	if err != nil {
		return nil, err
	}
	if r.Proposal == Auto && r.chooses {
		const surgeBytes, surgeFactor = 256 << 20, 128
		width, _ := r.ownWidth(built)
		options = append(options, smc.WithMaxParticles(min(surgeBytes/(16*width+20), surgeFactor*r.Particles)))
	}
	bytes := r.ownBytes(built)
	if r.ownParticles(built) == 1 && !r.job.isPanel() {
		bytes = float64(r.Particles) * float64(8*smc.Width(built)+perParticle) // only if they are drawn
	}
	if err := memory.Check(float64(filters)*bytes + r.job.sample.bytes(r, built)); err != nil {
		return nil, fmt.Errorf("cannot run %s particles of %s: %w; give a smaller -n", words.Count(r.Particles), r.data.Name, err)
	}
	f, err := smc.New(built, r.Particles, options...)
	if errors.Is(err, smc.ErrUnsupported) {
		why := cmp.Or(r.data.Text.Lacks((*smc.Proposer[float64, lang.Row])(nil)), err)
		return nil, usage.Errorf("%s has no %s proposal, so leave out --proposal: %v", r.data.Name, r.Proposal, why)
	}
	return f, err
}

const perParticle = 28 + 40 // the filter's weights and ancestors; the scratch of summaries

// filterBytes returns about how much memory the filters of a series hold.
func (r *runner) filterBytes(built model) float64 {
	return r.ownBytes(built) + r.job.sample.bytes(r, built)
}

// ownBytes is that of its own filter.
func (r *runner) ownBytes(built model) float64 {
	width, _ := r.ownWidth(built)
	bytes := 16*width + perParticle
	if r.Proposal == Auto { // a rescue's copies, and its tries
		bytes *= 4
	}
	return float64(r.ownParticles(built)) * float64(bytes)
}

// ownParticles returns how many particles the filter keeps.
func (r *runner) ownParticles(built model) int {
	if _, inference := r.ownWidth(built); inference == smc.Solved {
		return 1
	}
	return r.Particles
}

// ownWidth returns how many numbers make one of the filter's particles, and how much it samples.
func (r *runner) ownWidth(built model) (int, smc.Inference) {
	if _, inference := r.data.Text.Treatments(); r.Proposal == Auto && inference != smc.Sampled {
		return built.(smc.Marginalizer[float64, lang.Row]).Marginalize().Width(), inference
	}
	return smc.Width(built), smc.Sampled
}

// finish sums up a series that has no more rows.
func (r *runner) finish(ctx context.Context) (err error) {
	if r.ended = true; r.taken() == 0 {
		r.warn("empty series", "left out: %v", r.data.Rows.NoRows())
		return nil
	}
	result := &r.result
	if result.LogLikelihood, result.LogLikelihoodSE, err = r.replicate(ctx); err != nil {
		return err
	}
	r.data.End()
	if result.State = r.data.Locate(r.answerer().Summarize(nil, levels...)); r.smoother != nil {
		if err := r.smoother.finish(ctx); err != nil {
			return err
		}
	}
	if r.latest.State == nil {
		r.warnOfEmptyReports(result.State, func() string { return "the last row" })
	}
	if err := r.forecast(ctx); err != nil {
		return err
	}
	result.Series, result.Settings, result.Draws = r.data, r.Settings, len(r.job.sample.Picks)
	result.Settings.Seed, result.Inference, result.Rescued = r.job.Seed, r.filter.Inference(), r.filter.Rescued()
	result.Skipped, result.Gated = r.data.Rows.State().Skipped+r.impossible, r.filter.Gated()
	if !r.job.isPanel() {
		result.Filter = r.filter
	}
	r.release()
	return nil
}

// release frees all that grows with the particles or the rows.
func (r *runner) release() {
	if r.smoother != nil {
		r.job.giveBack(r.smoother.borrowed)
	} else if r.job.isPanel() {
		r.desk.spare, r.desk.spareEnsemble = r.filter, r.ensemble
	}
	r.filter, r.ensemble, r.smoother, r.kept, r.latest, r.built, r.collectors = nil, nil, nil, nil, Estimate{}, nil, nil
}
