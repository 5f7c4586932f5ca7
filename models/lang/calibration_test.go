//go:build long

package lang_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

// A kind is a model, and what its simulated series are like.
type kind struct {
	name, text string // no text for an example
	rows       int
	// change edits the rows. One that edits a measurement makes the true states useless.
	change    func(rows []lang.Row)
	falsifies bool
}

const (
	coefficients = "input u, v, w\ninit { a ~ normal(0, 1); b ~ normal(0, 1); c ~ normal(0, 1); d ~ normal(0, 1)"
	motion       = "step { ux = vx; uy = vy; vx ~ normal(vx, 1); vy ~ normal(vy, 1); x ~ normal(x + (ux + vx)/2, 0.3); y ~ normal(y + (uy + vy)/2, 0.3) }\n"
)

var kinds = []kind{
	{name: "local-level", rows: 100}, {name: "sv", rows: 200}, {name: "growth", rows: 100}, {name: "bearings", rows: 50},
	{name: "sir", rows: 14}, {name: "sv-t", rows: 200}, {name: "ricker", rows: 50}, {name: "seir", rows: 20},
	{name: "cv", rows: 200, change: func(rows []lang.Row) {
		for _, row := range rows[50:170] {
			row.Values[0], row.Values[1] = math.NaN(), math.NaN()
		}
	}},
	{name: "regression", rows: 200, text: coefficients + " }\nobserve { y ~ normal(a + b*u + c*v + d*w, 1) }"},
	{name: "logistic", rows: 300, text: coefficients + " }\nobserve { y ~ bernoulli(inv_logit(a + b*u + c*v + d*w)) }"},
	{name: "switching", rows: 60, text: coefficients + "; noisy ~ bernoulli(0.2) }\nstep { noisy ~ bernoulli(if noisy then 0.8 else 0.05) }\n" +
		"observe { y ~ normal(a + b*u + c*v + d*w, if noisy then 4 else 1) }"},
	{name: "slow counts", rows: 300, text: "init { r ~ normal(2, 2) }\nstep { r ~ normal(r, 0.001) }\nobserve { y ~ poisson(exp(r)) }"},
	{name: "jumping counts", rows: 80, text: "init { r ~ normal(3, 1) }\nstep { r ~ normal(r, 0.05) }\nobserve { y ~ poisson(exp(r)) }",
		falsifies: true, change: func(rows []lang.Row) {
			for _, row := range rows[40:] {
				row.Values[0] *= 3
			}
		}},
	{name: "sv", rows: 100, falsifies: true, change: func(rows []lang.Row) { rows[50].Values[0] = -10 }},
	{name: "radar", rows: 50, text: "init { x ~ normal(1e5, 200); y ~ normal(1e5, 200); vx ~ normal(0, 100); vy ~ normal(0, 100) }\n" + motion +
		"observe { range ~ normal(sqrt(x^2 + y^2), 25); bearing ~ wrapped_normal(atan2(y, x), 0.0005) }"},
}

func (k kind) simulate(t *testing.T, seed uint64) (m *lang.Model, states []float64, rows []lang.Row) {
	if k.text == "" {
		k.text = exampleText(t, k.name)
	}
	m, r := compile(t, k.text), random.New(seed)
	for i := range k.rows {
		row := lang.Row{Time: float64(i), DT: min(float64(i), 1), Values: make([]float64, len(m.Measured())+len(m.Inputs()))}
		r.FillNormal(row.Values[len(m.Measured()):], 0, 1)
		if k.name == "bearings" {
			row.Values[1], row.Values[2] = -100+float64(i), 30*math.Sin(float64(i)/8)
		}
		rows = append(rows, row)
	}
	states, rows, err := smc.Simulate(m, rows, seed)
	require.NoError(t, err)
	if k.change != nil {
		k.change(rows)
	}
	return m, states, rows
}

// A trace is a filter after a series, and its summaries at each row.
type trace struct {
	*smc.Filter[float64, lang.Row]
	states [][]smc.Summary
}

func traceOf(t *testing.T, m *lang.Model, rows []lang.Row, particles int, seed uint64) (run trace) {
	f, err := smc.New(m, particles, smc.WithSeed(seed), smc.WithMaxParticles(1<<20))
	require.NoError(t, err)
	for _, row := range rows {
		_, err := f.Step(row)
		require.NoError(t, err)
		run.states = append(run.states, f.Summarize(nil, 0.05, 0.95))
	}
	run.Filter = f
	return run
}

// Bands are held against the simulated truth. Means and likelihoods are held against a filter
// of eight times the particles, whose own error is counted.
func TestTheDefaultFilterIsCalibrated(t *testing.T) {
	const particles, runsOfAKind = 10_000, 14
	var coverage []float64
	var runs, sampled, within, right, alarms float64
	for i, k := range kinds {
		for seed := uint64(100 * i); seed < uint64(100*i+runsOfAKind); seed++ {
			m, truth, rows := k.simulate(t, seed)
			got, want := traceOf(t, m, rows, particles, seed), traceOf(t, m, rows, 8*particles, seed+1e6)
			var worst, bands, covered float64
			for row, state := range got.states {
				for c, s := range state[:m.Width()] { // and not the reports
					exact := want.states[row][c]
					if s.Discrete { // Its bands hold more than they say, and its sd may be all in rare values.
						worst = max(worst, math.Abs(s.Mean-exact.Mean)/max(exact.SD, 1))
					} else if exact.SD > 0 {
						worst, bands = max(worst, math.Abs(s.Mean-exact.Mean)/exact.SD), bands+1
						if v := truth[row*m.Width()+c]; s.Quantiles[0] <= v && v <= s.Quantiles[1] {
							covered++
						}
					}
				}
			}
			if bands > 0 && !k.falsifies {
				coverage = append(coverage, covered/bands)
			}
			reliable, miss := got.Verdict().Cause == smc.Sound, got.LogLikelihood()-want.LogLikelihood()
			t.Logf("%s %d: worst z %.2f, log-likelihood off by %.2f ± %.2f, rescued %d, %+v", k.name, seed, worst, miss, got.LogLikelihoodSE(), got.Rescued(), got.Verdict())
			assert.False(t, reliable && worst > 1, "%s, seed %d, is %.1f sd off", k.name, seed, worst)
			if runs++; reliable && got.Inference() != smc.Solved {
				if sampled++; math.Abs(miss) <= 2*math.Hypot(got.LogLikelihoodSE(), want.LogLikelihoodSE()) {
					within++
				}
			}
			if worst <= 1 {
				if right++; !reliable {
					alarms++
				}
			}
		}
	}
	t.Logf("%v runs: bands cover %.1f%%; ±2 se covers %.1f%% of %v; %v of %v right runs are called unreliable",
		runs, 100*stat.Mean(coverage, nil), 100*within/sampled, sampled, alarms, right)
	assert.InDelta(t, 0.9, stat.Mean(coverage, nil), 0.03)
	assert.GreaterOrEqual(t, within/sampled, 0.9)
	assert.Less(t, alarms/right, 0.02)
}
