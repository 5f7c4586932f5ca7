package smc

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/kish-smc/kish/internal/kernel"
)

// An Injector is a model that says where a lost filter should look. Without it,
// [WithInjection] draws from Init.
type Injector[S, Y any] interface {
	// Inject draws fresh states for the row y, and may place them by its measurement.
	// x is zeroed.
	Inject(b *Block, y Y, x []S)
}

// InjectionOptions are the settings of [WithInjection].
type InjectionOptions struct {
	// Slow and Fast are the rates of two running averages of the measurements' likelihood.
	// The defaults are 0.005 and 0.2: memories of 200 measurements and of 5.
	Slow, Fast float64
	// Drop starts injection when the fast average falls below Drop times the slow one.
	// The default is 0.05, which about 14 hopeless measurements in a row reach.
	Drop float64
	// MaxFraction is the most particles that one move replaces. The default is 0.25.
	MaxFraction float64
}

// WithInjection lets a filter recover from being lost, as augmented Monte Carlo localisation
// does (Thrun, Burgard and Fox 2005). While the likelihood is far below what it used to be,
// every update triggers resampling, and the next move replaces a fraction
// MaxFraction·(1 − fast/(Drop·slow)) of the particles by fresh ones: see [Injector].
// Those carry as much weight as any other until the next measurement.
//
// Once that has happened, the likelihood is no longer unbiased. It cannot be combined with
// [WithLookAhead].
func WithInjection(o InjectionOptions) Option {
	o = InjectionOptions{cmp.Or(o.Slow, 0.005), cmp.Or(o.Fast, 0.2), cmp.Or(o.Drop, 0.05), cmp.Or(o.MaxFraction, 0.25)}
	return func(s *settings) { s.injectionOptions = &o }
}

type injection[S, Y any] struct {
	InjectionOptions
	averages
}

// averages are running means of the likelihood, kept as logarithms.
type averages struct{ Count, SlowMean, FastMean float64 }

func (o *injection[S, Y]) biases() bool { return true }

func (o *injection[S, Y]) describe() (string, string) {
	return "injection", fmt.Sprint(o.Slow, o.Fast, o.Drop, o.MaxFraction)
}

func (o *injection[S, Y]) bind(m *binding[S, Y], _ int) error {
	if m.lookAheader != nil {
		return errors.New("it cannot be combined with a look-ahead, since fresh particles have no parent")
	}
	if !(o.Slow > 0 && o.Slow < o.Fast && o.Fast <= 1 && o.Drop > 0 && o.Drop <= 1 && o.MaxFraction > 0 && o.MaxFraction <= 1) {
		return fmt.Errorf("the settings are %+v: each must be above 0 and at most 1, and Slow below Fast", o.InjectionOptions)
	}
	m.injector, _, _ = find[Injector[S, Y]](m.Model)
	return nil
}

func (o *injection[S, Y]) add(logLikelihood float64) {
	// A missing measurement has likelihood 1, up to rounding, and says nothing.
	if o == nil || math.Abs(logLikelihood) < 1e-10 {
		return
	}
	// Plain means at first, so that the starting value has no say.
	o.Count++
	o.SlowMean = logBlend(o.SlowMean, logLikelihood, max(o.Slow, 1/o.Count))
	o.FastMean = logBlend(o.FastMean, logLikelihood, max(o.Fast, 1/o.Count))
}

// logBlend returns ln((1 − rate)·eᵃ + rate·eᵇ).
func logBlend(a, b, rate float64) float64 {
	if rate == 1 {
		return b
	}
	top := max(a, b)
	return top + kernel.LogOf(float64((1-rate)*kernel.ExpOf(a-top))+float64(rate*kernel.ExpOf(b-top)))
}

// fraction is the share of the particles that the next resampling replaces.
func (o *injection[S, Y]) fraction() float64 {
	if o == nil {
		return 0
	}
	return o.MaxFraction * max(1-kernel.ExpOf(o.FastMean-o.SlowMean)/o.Drop, 0)
}

// replace replaces each particle with the planned probability. In a guided step, out
// holds the log weights, and a fresh particle's is its likelihood alone.
func (o *injection[S, Y]) replace(p *pass[S, Y], m *binding[S, Y], b *Block, x []S, out []float64) {
	for i := 0; i < len(out) && b.err == nil; i++ {
		if b.stream.Float64() >= p.inject {
			continue
		}
		fresh := x[i*m.width : (i+1)*m.width : (i+1)*m.width]
		clear(fresh)
		if b.Reset(p.step); m.injector != nil {
			m.injector.Inject(b, p.y, fresh)
		} else {
			m.Init(b, p.y, fresh)
		}
		if p.propose && b.err == nil {
			m.LogLikelihood(b, p.y, fresh, out[i:i+1:i+1])
		}
		b.failed = i
	}
}
