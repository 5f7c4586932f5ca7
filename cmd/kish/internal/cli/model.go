package cli

import (
	"context"
	"io"
	"reflect"

	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/smooth"
)

// model is a built-in model or a .kish file, with its types hidden.
type model struct {
	name, about string
	equations   string // for "kish models NAME"
	source      []byte // of a text model
	noDensity   error  // why a text model has no densities

	observed, inputs []string
	aliases          map[string][]string // other column names for those
	usesTime         bool                // it names dt or time
	params           []fit.Parameter     // a Value of NaN has no default
	family

	// The rest are optional.
	prepare       func(*job) error         // sets defaults from job.head
	review        func(*job)               // warns of data that does not suit the model
	defaultInputs func(step int) []float64 // for "kish simulate"
}

// family is the non-generic face of an adapter.
type family interface {
	// inspect checks the parameter values and describes the model that they make.
	inspect(values []float64) (shape, error)
	newFilter(values []float64, particles int, options []smc.Option) (engine, error)
	newSimulator(values []float64, seed uint64) (simulator, error)
	measured(values []float64) ([]smc.Component, error)
	plan(j *job, parameters []fit.Parameter, rows []series.Row, o fit.Options) (*fit.Plan, error)
}

type shape struct {
	components    []smc.Component
	particleBytes int
}

// engine is the non-generic face of a running filter.
type engine interface {
	step(series.Row) (smc.Report, error)
	restart(seed uint64) error
	check(dst []smc.Check, row series.Row) ([]smc.Check, error)
	forecast(context.Context, []series.Row) ([]smc.Forecast, error)
	smoother(lag int, o smooth.Options) (smoother, error)
	cloud() plots.XY
	Gated() int
	Summarize(dst []smc.Summary, levels ...float64) []smc.Summary
	LogLikelihood() float64
	Save(io.Writer) error
	Restore(io.Reader) error
}

// simulator draws one row's observations and state components, which are valid until the next call.
type simulator func(series.Row) (observed, state []float64, err error)

// adapter is the one place where the command meets a model's types.
type adapter[S, Y any] struct {
	build func(values []float64) (smc.Model[S, Y], error) // in the order of model.params
	row   func(series.Row) Y                              // may keep the row's Values
}

type running[S, Y any] struct {
	*smc.Filter[S, Y]
	ad *adapter[S, Y]
}

func (r *running[S, Y]) step(row series.Row) (smc.Report, error) { return r.Step(r.ad.row(row)) }

func (r *running[S, Y]) restart(seed uint64) error { return r.Reset(r.Model(), seed) }

func (ad *adapter[S, Y]) rows(rows []series.Row) []Y {
	data := make([]Y, len(rows))
	for i, row := range rows {
		data[i] = ad.row(row)
	}
	return data
}

func (ad *adapter[S, Y]) inspect(values []float64) (shape, error) {
	m, err := ad.build(values)
	if err != nil {
		return shape{}, err
	}
	if validator, lacks := smc.As[smc.Validator](m); lacks == nil {
		err = validator.Validate()
	}
	return shape{smc.Describe[S](m).Components(), smc.Width(m) * int(reflect.TypeFor[S]().Size())}, err
}

func (ad *adapter[S, Y]) newFilter(values []float64, particles int, options []smc.Option) (engine, error) {
	m, err := ad.build(values)
	if err != nil {
		return nil, err
	}
	f, err := smc.New(m, particles, options...)
	if err != nil {
		return nil, err
	}
	return &running[S, Y]{f, ad}, nil
}

func (ad *adapter[S, Y]) newSimulator(values []float64, seed uint64) (simulator, error) {
	m, err := ad.build(values)
	if err != nil {
		return nil, err
	}
	s, err := smc.NewSimulator(m, seed)
	if err != nil {
		return nil, err
	}
	observer, err := smc.As[smc.Observer[S, Y]](m)
	if err != nil {
		return nil, err
	}
	describer := smc.Describe[S](m)
	observed, state := make([]float64, len(observer.Measured())), make([]float64, len(describer.Components()))
	return func(row series.Row) ([]float64, []float64, error) {
		x, y, err := s.Step(ad.row(row))
		if err != nil {
			return nil, nil, err
		}
		for k := range observed {
			observed[k] = observer.Measurement(y, k)
		}
		for k := range state {
			describer.Column(state[k:k+1], x, k)
		}
		return observed, state, nil
	}, nil
}
