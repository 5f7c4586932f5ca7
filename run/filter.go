package run

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/memory"
	"github.com/kish-smc/kish/internal/output"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/table"
)

type (
	model  = smc.Model[float64, lang.Row]
	filter = smc.Filter[float64, lang.Row]
)

// Filter takes a model through the rows of t. If t is live, the end of ctx is the end of its rows.
func Filter(ctx context.Context, m *catalog.Model, t *table.Reader, o Options) (*Result, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	r := &runner{Options: o}
	defer r.close()
	if err := r.start(m, t); err != nil {
		return nil, err
	}
	err := r.takeRows(ctx)
	if errors.Is(err, context.Canceled) && t.Live() && r.taken() > 0 {
		ctx, err = context.WithoutCancel(ctx), nil
	}
	if err != nil {
		return nil, r.stop(err)
	}
	if err := r.finish(ctx); err != nil {
		return nil, err
	}
	return &r.result, nil
}

// A runner is one run.
type runner struct {
	Options
	chooses    bool // the number of particles
	data       *catalog.Series
	filter     *filter
	components []smc.Component
	measured   []smc.Component
	collectors []collector
	result     Result

	smoother *smoother     // nil for a filter
	table    *output.Table // nil without Out
	saver    *saver        // nil without Checkpoint

	latest     Estimate
	recorded   int          // estimates, in this run
	kept       []series.Row // for replicates
	future     []series.Row // the last rows, if they give inputs for the forecast
	impossible int          // rows skipped

	// mu is held while a row is being taken, so that a save sees only whole rows.
	mu   sync.Mutex
	torn bool // a row failed half way, so the state is not worth saving
}

func (r *runner) taken() int { return r.data.Rows.State().Rows }

func (r *runner) start(m *catalog.Model, t *table.Reader) (err error) {
	var track *catalog.Track
	if r.Checkpoint != "" {
		if m, track, err = r.openSaver(m); err != nil {
			return err
		}
	}
	if r.data, err = m.Read(t, r.Rows, track); err != nil {
		return err
	}
	r.chooses, r.Settings = r.Particles == 0, r.For(r.data)
	built, err := r.data.Build(r.data.Values())
	if err != nil {
		return err
	}
	r.components = r.data.Components()
	if err := r.findMeasured(built); err != nil {
		return err
	}
	if r.Smooth != nil && r.chooses {
		r.Particles = r.affordable(built)
	}
	filters := min(r.Replicates+r.Forecast, 2)
	if r.filter, err = r.newFilter(built, filters); err != nil {
		return err
	}
	if r.filter.OnGate(r.data.Following); r.Smooth != nil {
		if r.smoother, err = newSmoother(r); err != nil {
			return err
		}
	}
	r.collectors = []collector{&r.result.Verdict, &r.result.ESS, new(gateWatch), new(surpriseWatch), &r.result.Checks, &r.result.Errors}
	r.result.Errors.findTruth(r)
	if r.saver != nil {
		return r.saver.resume()
	}
	return r.createTable()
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
	const perParticle = 20 + 40 // the filter's weights and ancestors; the scratch of summaries
	options, err := r.options()
	if err != nil {
		return nil, err
	}
	width, inference := r.ownWidth(built)
	bytes := 16*width + perParticle
	if r.Proposal == Auto { // a rescue's copies, and its tries
		const surgeBytes, surgeFactor = 256 << 20, 128
		if bytes *= 4; r.chooses {
			options = append(options, smc.WithMaxParticles(min(surgeBytes/(16*width+20), surgeFactor*r.Particles)))
		}
	}
	if inference == smc.Solved {
		bytes = 8*smc.Width(built) + perParticle // only if they are drawn
	}
	if err := memory.Check(float64(filters) * float64(r.Particles) * float64(bytes)); err != nil {
		return nil, fmt.Errorf("cannot run %s particles of %s: %w; give a smaller -n", words.Count(r.Particles), r.data.Name, err)
	}
	f, err := smc.New(built, r.Particles, options...)
	if errors.Is(err, smc.ErrUnsupported) {
		return nil, usage.Errorf("%s has no %s proposal; local-level and cv have one, and every model has --proposal bootstrap", r.data.Name, r.Proposal)
	}
	return f, err
}

// ownWidth returns how many numbers make one of the filter's particles, and how much it samples.
func (r *runner) ownWidth(built model) (int, smc.Inference) {
	if _, inference := r.data.Text.Treatments(); r.Proposal == Auto && inference != smc.Sampled {
		return built.(smc.Marginalizer[float64, lang.Row]).Marginalize().Width(), inference
	}
	return smc.Width(built), smc.Sampled
}

func (r *runner) close() {
	if r.table != nil {
		r.table.Discard()
	}
	r.saver.close()
}

// stop keeps what is worth keeping of a run that ends early.
func (r *runner) stop(cause error) error {
	interrupted := errors.Is(cause, context.Canceled)
	if err := r.saver.save(); err != nil {
		return err
	}
	switch {
	case interrupted && r.saver != nil && r.taken() > 0:
		cause = fmt.Errorf("interrupted after %s; the same command goes on from %s", words.Plural(r.taken(), "row"), r.Checkpoint)
	case interrupted && r.Out.Path != "":
		return cause // Half a table is no reason to lose the old one.
	}
	if r.table != nil && r.recorded > 0 {
		if err := r.table.Commit(); err != nil && !store.IsClosedPipe(err) {
			return err
		}
	}
	return cause
}

func (r *runner) finish(ctx context.Context) (err error) {
	if r.taken() == 0 {
		return r.data.Rows.NoRows()
	}
	if err := r.saver.save(); err != nil {
		return err
	}
	result := &r.result
	if result.LogLikelihood, result.LogLikelihoodSE, err = r.replicate(ctx); err != nil {
		return err
	}
	r.data.End()
	if result.State = r.data.Locate(r.filter.Summarize(nil, levels...)); r.smoother != nil {
		if err := r.smoother.finish(ctx); err != nil {
			return err
		}
	}
	result.Checks.finish(r)
	if err := r.forecast(ctx); err != nil {
		return err
	}
	result.Series, result.Filter, result.Settings = r.data, r.filter, r.Settings
	result.Skipped, result.Gated = r.data.Rows.State().Skipped+r.impossible, r.filter.Gated()
	if r.table == nil {
		return nil
	}
	return r.table.Commit()
}
