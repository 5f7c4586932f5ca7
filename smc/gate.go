package smc

import (
	"fmt"
	"math"
)

// lostAfter is how many gated measurements in a row mean that the track is lost.
const lostAfter = 3

// WithGate treats a measurement as missing if any component of it is more than z standard
// deviations from its prediction, as [Filter.Check] measures that. A normal likelihood is
// never zero, so without a gate one wild measurement silently leaves a single particle.
// About 5 suits normal noise; heavy tails need more. The default, 0, is no gate.
//
// The model must be an [Observer]. [Report] says which rows were gated, and the
// log-likelihood leaves them out. After three in a row the fault probably lies with the filter,
// so the gate stands open until a measurement would pass it.
func WithGate(z float64) Option { return func(s *settings) { s.gateZ = z } }

// OnGate lets a gate tell a sharp turn from a wild measurement. Before it turns one away, it
// calls next for the row after, if there is one, and lets the measurement pass if that row bears
// it out. [Filter.Run] sees to this itself.
func (f *Filter[S, Y]) OnGate(next func() (Y, bool)) {
	if f.gate != nil {
		f.gate.next = next
	}
}

// Gated returns how many measurements [WithGate] has treated as missing.
func (f *Filter[S, Y]) Gated() int { return int(f.memory().Gate.All) }

type gate[S, Y any] struct {
	z float64
	gateCounts
	checks []Check
	next   func() (Y, bool)
	trial  *Filter[S, Y]
}

type gateCounts struct{ All, InARow int64 }

func (g *gate[S, Y]) biases() bool               { return true }
func (g *gate[S, Y]) describe() (string, string) { return "gate", fmt.Sprint(g.z) }

func (g *gate[S, Y]) bind(m *binding[S, Y], _ int) error {
	if !(g.z > 0) {
		return fmt.Errorf("it is %v: give a number of standard deviations, or 0 for none", g.z)
	}
	return m.findObserver()
}

// refuses reports whether the order's measurement is wild.
func (g *gate[S, Y]) refuses(f *Filter[S, Y], o order[Y]) bool {
	z := g.distance(f, o.y, o.move)
	if z <= g.z {
		g.InARow = 0
	}
	return z > g.z && g.InARow < lostAfter && !g.isBorneOut(f, o, z)
}

// distance returns the largest |Z| of a measurement, or NaN if it has none.
func (g *gate[S, Y]) distance(f *Filter[S, Y], y Y, m move) float64 {
	g.checks, _ = f.check(g.checks, y, m) // after an error the step itself says what is wrong
	z := math.NaN()
	for _, c := range g.checks {
		if !math.IsNaN(c.Z) && !(math.Abs(c.Z) < z) {
			z = math.Abs(c.Z)
		}
	}
	return z
}

// isBorneOut reports whether taking a measurement that is z away gains more at the next row
// than it costs at its own, where leaving it out costs as much as one on the gate's edge.
func (g *gate[S, Y]) isBorneOut(f *Filter[S, Y], o order[Y], z float64) bool {
	if g.next == nil {
		return false
	}
	next, ok := g.next()
	if !ok {
		return false
	}
	nextAfter := func(o order[Y]) float64 {
		g.trial = f.understudy(g.trial, f.seed)
		g.trial.adopt(&f.progress, f.x, &f.w)
		if _, err := g.trial.advance(o); err != nil {
			return math.NaN()
		}
		return g.distance(g.trial, next, transition)
	}
	with, without := nextAfter(o), nextAfter(order[Y]{y: o.y, move: o.move})
	return with <= g.z && float64(z*z)+float64(with*with) < float64(g.z*g.z)+float64(without*without)
}

// pass takes the row as if its measurement were missing.
func (g *gate[S, Y]) pass(f *Filter[S, Y], o order[Y]) (Report, error) {
	if _, err := f.advance(order[Y]{y: o.y, move: o.move}); err != nil {
		return Report{}, err
	}
	g.All++
	g.InARow++
	report := f.report(0)
	report.Gated, report.Lost = true, g.InARow >= lostAfter
	return report, nil
}
