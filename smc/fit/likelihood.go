package fit

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/parallel"
	"github.com/kish-smc/kish/smc"
)

// A likelihood gives the log-likelihood at values of the estimated parameters. It is all
// that PMMH, SMC² and IF2's final estimates know of the model and the data.
type likelihood interface {
	// estimate goes through all the data. With an error, the log-likelihood is -Inf.
	estimate(ctx context.Context, values []float64, e effort, seed uint64) (float64, error)
	// estimateOne goes through one series.
	estimateOne(ctx context.Context, series int, values []float64, e effort, seed uint64) (float64, error)

	// twists reports whether every series has a twist about these values.
	twists(anchor []float64) bool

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
	anchor             []float64 // the values about which the filters are twisted, or nil
}

// filtered is a likelihood that comes from one particle filter, which it reuses. It goes through
// the series one after another.
type filtered[S, Y any] struct {
	*smc.Filter[S, Y]
	effort
	build   func(own owner, values []float64) (smc.Model[S, Y], error)
	parts   []part[Y]
	options []smc.Option

	values []float64
	seed   uint64
	place
	lanes []*filtered[S, Y] // for estimating several series at once
	twisting[S, Y]
	block *smc.Block // for an exact likelihood
}

// A place is how far a likelihood has come through the series.
type place struct {
	Part    int64
	Earlier float64 // the log-likelihood of the parts before it
}

func (p *typed[S, Y]) filtered(s selection, options ...smc.Option) *filtered[S, Y] {
	build := func(own owner, values []float64) (smc.Model[S, Y], error) {
		return p.Build(s.allFor(own, values))
	}
	return &filtered[S, Y]{build: build, parts: p.parts, options: slices.Concat(options, []smc.Option{smc.WithUnbiased()})}
}

func (p *typed[S, Y]) newLikelihood(s selection) likelihood { return p.filtered(s, p.Filter...) }

func (f *filtered[S, Y]) reset(values []float64, e effort, seed uint64) error {
	f.ready(values, e, seed)
	return f.enter(place{})
}

func (f *filtered[S, Y]) ready(values []float64, e effort, seed uint64) {
	if f.particles != e.particles {
		f.Filter = nil
	}
	if f.values, f.effort, f.seed = values, e, seed; e.anchor != nil {
		f.twists(e.anchor)
	}
}

// enter readies the filter for the first row of a series.
func (f *filtered[S, Y]) enter(at place) error {
	own := f.parts[at.Part]
	model, err := f.build(own.owner(), f.values)
	if f.place = at; err != nil {
		return err
	}
	if f.Filter != nil {
		f.SetWorkers(f.workers)
		err = f.Reset(model, own.seed(f.seed))
	} else {
		f.Filter, err = smc.New(model, f.particles, append(slices.Clip(f.options), smc.WithSeed(own.seed(f.seed)), smc.WithWorkers(f.workers))...)
	}
	if err == nil && f.anchor != nil && f.byPart != nil {
		f.Follow(f.byPart[at.Part])
	}
	return err
}

func (f *filtered[S, Y]) rows() int { return f.parts[len(f.parts)-1].end() }

func (f *filtered[S, Y]) step(ctx context.Context, t int) (smc.Report, error) {
	err := ctx.Err()
	if err == nil && t == f.parts[f.Part].end() {
		err = f.enter(place{f.Part + 1, f.LogLikelihood()})
	}
	if err == nil && len(f.surge.Rows) > 0 {
		err = f.Resize(f.surge.particles(t, f.rows(), f.particles))
	}
	if err != nil {
		return smc.Report{}, err
	}
	own := &f.parts[f.Part]
	f.SetContext(ctx)
	report, err := f.Step(own.Data[t-own.first])
	if err != nil {
		err = cmp.Or(ctx.Err(), own.locate(err))
	}
	return report, err
}

func (f *filtered[S, Y]) LogLikelihood() float64 { return f.Earlier + f.Filter.LogLikelihood() }

// estimate shares the workers among the series, and adds up in order as step does.
func (f *filtered[S, Y]) estimate(ctx context.Context, values []float64, e effort, seed uint64) (sum float64, _ error) {
	lanes := max(min(e.workers, len(f.parts)), 1)
	if e.workers /= lanes; lanes == 1 {
		f.ready(values, e, seed)
		for k := range f.parts {
			term, err := f.estimatePart(ctx, k)
			if sum += term; err != nil {
				return sum, err
			}
		}
		return sum, nil
	}
	for len(f.lanes) < lanes {
		f.lanes = append(f.lanes, &filtered[S, Y]{build: f.build, parts: f.parts, options: f.options})
	}
	if e.anchor != nil {
		f.twists(e.anchor)
	}
	terms, errs := make([]float64, len(f.parts)), make([]error, len(f.parts))
	parallel.Each(len(f.parts), lanes, func(lane, k int) {
		f.lanes[lane].twisting = f.twisting
		f.lanes[lane].ready(values, e, seed)
		terms[k], errs[k] = f.lanes[lane].estimatePart(ctx, k)
	})
	for _, term := range terms {
		sum += term
	}
	return sum, cmp.Or(errs...)
}

func (f *filtered[S, Y]) estimatePart(ctx context.Context, k int) (float64, error) {
	err := cmp.Or(ctx.Err(), f.enter(place{Part: int64(k)}))
	if err == nil && f.Inference() == smc.Solved {
		if f.block == nil {
			f.block = smc.NewBlock(0)
		}
		own, _ := f.Own()
		if v := own.(smc.Exact[S, Y]).SeriesLogLikelihood(f.block, f.parts[k].Data); num.Finite(v) {
			return v, nil
		} // The filter finds the row and the cause.
	}
	for t := f.parts[k].first; t < f.parts[k].end() && err == nil; t++ {
		_, err = f.step(ctx, t)
	}
	if err != nil {
		return math.Inf(-1), err
	}
	return f.LogLikelihood(), nil
}

func (f *filtered[S, Y]) copyFrom(other likelihood) error {
	from := other.(*filtered[S, Y])
	if f.Part != from.Part { // for the seed of that series
		if err := f.enter(from.place); err != nil {
			return err
		}
	}
	f.place = from.place
	return f.CopyFrom(from.Filter)
}

// Save writes the place before the filter, if there are several series.
func (f *filtered[S, Y]) Save(w io.Writer) error {
	if len(f.parts) > 1 {
		if err := binary.Write(w, binary.LittleEndian, f.place); err != nil {
			return err
		}
	}
	return f.Filter.Save(w)
}

func (f *filtered[S, Y]) Restore(r io.Reader) error {
	if len(f.parts) > 1 {
		var at place
		if binary.Read(r, binary.LittleEndian, &at) != nil || at.Part < 0 || at.Part >= int64(len(f.parts)) {
			return errDamaged
		} else if err := f.enter(at); err != nil {
			return err
		}
	}
	return f.Filter.Restore(r)
}
