package models_test

import (
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
)

func ExampleCV() {
	f, err := smc.New(models.DefaultCV(), 10_000, smc.WithProposal())
	if err != nil {
		log.Fatal(err)
	}
	for second := range 30 {
		if _, err := f.Step(models.Fix{DT: 1, X: 2 * float64(second), Y: 0}); err != nil {
			log.Fatal(err)
		}
	}
	vx := f.Summarize(nil)[2]
	fmt.Printf("%s = %.1f\n", vx.Name, vx.Mean)
	// Output: vx = 2.0
}

// A normal draw's expected log density is −Σ ln(sd·√(2πe)), only if both agree on its mean
// and sd.
func drawsMatchDensities[S, Y any](t *testing.T, m smc.Model[S, Y], y Y, start, move []float64, observed ...float64) {
	const n = 20_000
	entropy := func(sds []float64) (h float64) {
		for _, sd := range sds {
			h += math.Log(sd * math.Sqrt(2*math.Pi*math.E))
		}
		return h
	}
	densities, err := smc.As[smc.Densities[S, Y]](m)
	require.NoError(t, err)
	b, from, out := smc.NewBlock(1), make([]S, n), make([]float64, n)
	m.Init(b, y, from)
	densities.InitLogDensity(b, y, from, out)
	testkit.MeanIs(t, -entropy(start), out, fmt.Sprintf("%T start", m))

	b.Reset(3)
	to := append([]S(nil), from...)
	m.Transition(b, y, to)
	densities.TransitionLogDensity(b, y, from, to, out)
	testkit.MeanIs(t, -entropy(move), out, fmt.Sprintf("%T move", m))

	simulator, err := smc.NewSimulator(m, 2)
	require.NoError(t, err)
	for i := range out {
		state, row, err := simulator.Step(y)
		require.NoError(t, err)
		b.Reset(i)
		m.LogLikelihood(b, row, state, out[i:i+1])
	}
	testkit.MeanIs(t, -entropy(observed), out, fmt.Sprintf("%T measurement", m))
}

func TestDrawsMatchDensities(t *testing.T) {
	drawsMatchDensities(t, models.LocalLevel{X0: 5, X0SD: 2, LevelSD: 3, ObsSD: 4}, 0, []float64{2}, []float64{3}, 4)
	drawsMatchDensities(t, models.SV{Mu: 2, Rho: 0.6, Sigma: 0.08}, 0, []float64{0.1}, []float64{0.08}, math.E)
	// At q = 3 and dt = 2 the noise of an axis has determinant 12.
	drawsMatchDensities(t, models.CV{Q: 3, ObsSD: 4, X0: 1, VY0: -2, PosSD: 5, VelSD: 6}, models.Fix{DT: 2},
		[]float64{5, 5, 6, 6}, []float64{12, 1, 1, 1}, 4, 4)
}

func TestCVTransitionDensity(t *testing.T) {
	m, b, out := models.CV{Q: 3, ObsSD: 1}, smc.NewBlock(0), make([]float64, 2)
	start := models.Kinematics{X: 1, Y: 2, VX: 3, VY: 4}
	from, to := []models.Kinematics{start, start}, []models.Kinematics{{X: 6, Y: 12, VX: 1, VY: 5}, start}
	noise, _ := distmv.NewNormal([]float64{0, 0}, mat.NewSymDense(2, []float64{8, 6, 6, 6}), nil)
	m.TransitionLogDensity(b, models.Fix{DT: 2}, from, to, out)
	assert.InDelta(t, noise.LogProb([]float64{-1, -2})+noise.LogProb([]float64{2, 1}), out[0], 1e-12)
	m.TransitionLogDensity(b, models.Fix{}, from, to, out)
	assert.Equal(t, []float64{math.Inf(-1), 0}, out, "a move of no time stays put")
}

func TestTheOptimalProposalTamesAPreciseSensor(t *testing.T) {
	m, inputs := models.DefaultCV(), make([]models.Fix, 100)
	m.ObsSD = 0.1
	for i := range inputs {
		inputs[i].DT = 1
	}
	// The bootstrap filter's variance runs from 30 to a million with the track, so average over ten.
	var bootstrap, optimal float64
	for seed := range uint64(10) {
		_, fixes, err := smc.Simulate(m, inputs, seed)
		require.NoError(t, err)
		bootstrap += stat.Variance(replicateLogLikelihood(t, m, fixes, 2000, 10, smc.WithBootstrap()), nil) / 10
		optimal += stat.Variance(replicateLogLikelihood(t, m, fixes, 2000, 10, smc.WithProposal()), nil) / 10
	}
	t.Logf("variance of the log-likelihood: bootstrap %.4g, optimal %.4g", bootstrap, optimal)
	assert.Less(t, optimal, bootstrap/100)
}
