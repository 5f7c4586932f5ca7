package smc

import (
	"fmt"
	"math"
	"slices"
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

// Gated returns how many measurements [WithGate] has treated as missing.
func (f *Filter[S, Y]) Gated() int { return int(f.memory().Gate.All) }

type gate[S, Y any] struct {
	z float64
	gateCounts
	checks []Check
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
	g.checks, _ = f.check(g.checks, o.y, o.move) // after an error the step itself says what is wrong
	if slices.ContainsFunc(g.checks, func(c Check) bool { return math.Abs(c.Z) > g.z }) {
		return g.InARow < lostAfter
	}
	if slices.ContainsFunc(g.checks, func(c Check) bool { return !math.IsNaN(c.Value) }) {
		g.InARow = 0
	}
	return false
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
