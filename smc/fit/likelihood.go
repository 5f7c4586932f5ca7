package fit

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/kish-smc/kish/smc"
)

// A likelihood gives the log-likelihood at values of the estimated parameters. It is all
// that PMMH, SMC² and IF2's final estimates know of the model and the data.
type likelihood interface {
	// estimate goes through all the data. With an error, the log-likelihood is -Inf.
	estimate(ctx context.Context, values []float64, e effort, seed uint64) (float64, error)

	// These go a row at a time. reset makes ready for the first.
	reset(values []float64, e effort, seed uint64) error
	step(ctx context.Context, t int) (smc.Report, error)
	LogLikelihood() float64
	copyFrom(other likelihood) error
	Save(io.Writer) error
	Restore(io.Reader) error
}

// effort is what a likelihood may spend.
type effort struct {
	particles, workers int
	surge              surge
}

// filtered is a likelihood that comes from one particle filter, which it reuses.
type filtered[S, Y any] struct {
	*smc.Filter[S, Y]
	effort
	build   func(values []float64) (smc.Model[S, Y], error)
	data    []Y
	options []smc.Option
}

func (p *Problem[S, Y]) filtered(s selection, options ...smc.Option) *filtered[S, Y] {
	build := func(values []float64) (smc.Model[S, Y], error) { return p.Build(s.all(values)) }
	return &filtered[S, Y]{build: build, data: p.Data, options: slices.Concat(options, []smc.Option{smc.WithUnbiased()})}
}

func (p *typed[S, Y]) newLikelihood(s selection) likelihood { return p.filtered(s, p.Filter...) }

func (f *filtered[S, Y]) reset(values []float64, e effort, seed uint64) error {
	model, err := f.build(values)
	if err != nil {
		return err
	}
	reusable := f.Filter != nil && f.particles == e.particles && f.workers == e.workers
	if f.effort = e; reusable {
		return f.Reset(model, seed)
	}
	f.Filter, err = smc.New(model, e.particles, append(slices.Clip(f.options), smc.WithSeed(seed), smc.WithWorkers(e.workers))...)
	return err
}

func (f *filtered[S, Y]) step(ctx context.Context, t int) (smc.Report, error) {
	err := ctx.Err()
	if err == nil && len(f.surge.Rows) > 0 {
		err = f.Resize(f.surge.particles(t, len(f.data), f.particles))
	}
	if err != nil {
		return smc.Report{}, err
	}
	return f.Step(f.data[t])
}

func (f *filtered[S, Y]) estimate(ctx context.Context, values []float64, e effort, seed uint64) (float64, error) {
	err := f.reset(values, e, seed)
	for t := 0; t < len(f.data) && err == nil; t++ {
		_, err = f.step(ctx, t)
	}
	if err != nil {
		return math.Inf(-1), err
	}
	return f.LogLikelihood(), nil
}

func (f *filtered[S, Y]) copyFrom(other likelihood) error {
	return f.CopyFrom(other.(*filtered[S, Y]).Filter)
}
