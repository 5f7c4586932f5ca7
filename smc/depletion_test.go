package smc_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

func TestKLDKeepsTheLikelihoodUnbiased(t *testing.T) {
	flow, exact := testkit.Column(t, "nile.csv", "flow"), testkit.Value(t, "nile", "loglik")
	expectOverSeeds(t, 150, []float64{1}, func(seed smc.Option) []float64 {
		f, _ := filtered(t, nileLevel, 5000, flow, seed, smc.WithKLD(smc.KLDOptions{BinWidths: []float64{10}}))
		require.Less(t, f.Len(), 1000)
		require.Greater(t, f.Len(), 200)
		return []float64{math.Exp(f.LogLikelihood() - exact)}
	})
}

func TestKLDGrowsWithUncertainty(t *testing.T) {
	f, _ := filtered(t, unitLevel, 10_000, []float64{0, 0, 0}, smc.WithThreshold(1), smc.WithKLD(smc.KLDOptions{BinWidths: []float64{0.5}}))
	tracking := f.Len()
	_, err := f.Run(t.Context(), slices.Repeat([]float64{math.NaN()}, 100))
	require.NoError(t, err)
	assert.Greater(t, f.Len(), 3*tracking)
}

type stillPose struct {
	X, Y    float64
	Heading float64 `kish:"heading,angle"`
	Mode    int
	Fixed   float64
}

func TestRegularizationKeepsMomentsAndPartsCopies(t *testing.T) {
	model := smc.Funcs[stillPose, float64]{
		InitFunc: func(r *random.Stream, _ float64) stillPose {
			x := r.Normal()
			return stillPose{x, 5 - 2*x + r.Normal(), math.Remainder(math.Pi+0.1*r.Normal(), 2*math.Pi), r.IntN(2), 7}
		},
		TransitionFunc:    func(_ *random.Stream, _ float64, x stillPose) stillPose { return x },
		LogLikelihoodFunc: func(y float64, x stillPose) float64 { return -(y - x.X) * (y - x.X) / 2 },
	}
	// Given y = 1, X is N(0.5, 0.5). The heading is not pulled in, so its variance gains h².
	const n = 4000
	h := 2 * math.Pow(4.0/(n*6), 1.0/8)
	expectOverSeeds(t, 30, []float64{0.5, 4, 0.5, -1, 3, 0.1 * math.Hypot(1, h)}, func(seed smc.Option) []float64 {
		f, _ := filtered(t, model, n, []float64{1}, seed, smc.WithThreshold(1), smc.WithRegularization(2))
		require.NoError(t, f.Predict(0))
		distinct := map[float64]bool{}
		for _, x := range f.Particles() {
			distinct[x.X] = true
			require.True(t, (x.Mode == 0 || x.Mode == 1) && math.Abs(x.Fixed-7) < 1e-12)
		}
		require.Len(t, distinct, n)
		s, c := f.Summarize(nil), f.Snapshot().Covariance()
		return []float64{s[0].Mean, s[1].Mean, c[0][0], c[0][1], c[1][1], s[2].SD}
	})
}

// tally is a particle of two elements, which its Describer lists the other way round.
type tally struct{}

func (tally) Width() int                                            { return 2 }
func (tally) Transition(*smc.Block, float64, []float64)             {}
func (tally) LogLikelihood(_ *smc.Block, _ float64, _, w []float64) { clear(w) }

func (tally) Init(b *smc.Block, _ float64, x []float64) {
	for i := range x {
		x[i] = b.Rand().Poisson(5)
	}
}

func (tally) Components() []smc.Component {
	return []smc.Component{{Name: "rate"}, {Name: "count", Discrete: true}}
}

func (tally) Column(dst, x []float64, k int) {
	for i := range dst {
		dst[i] = x[2*i+1-k]
	}
}

func TestRegularizationLeavesCountsWhole(t *testing.T) {
	f, _ := filtered(t, tally{}, 50, []float64{0, 0}, smc.WithThreshold(1), smc.WithRegularization(1))
	for i, v := range f.Particles() {
		assert.Equal(t, i%2 == 0, v == math.Floor(v))
	}
}

// searching looks for a lost level round the measurement.
type searching struct{ models.LocalLevel }

func (searching) Inject(b *smc.Block, y float64, x []float64) { b.Rand().FillNormal(x, y, 1) }

func TestInjectionRecoversFromKidnapping(t *testing.T) {
	plain, _ := filtered(t, wandering, 2000, kidnapped, smc.WithBootstrap())
	require.Less(t, plain.Summarize(nil)[0].Mean, 30.0)

	// Injection goes on until the likelihood is back to Drop times its old level.
	inject, reach := smc.WithInjection(smc.InjectionOptions{}), wandering.ObsSD*math.Sqrt(-2*math.Log(0.05))
	for _, options := range [][]smc.Option{{inject}, {inject, smc.WithProposal()}, {inject, smc.WithThreshold(0)}} {
		f, reports := filtered(t, wandering, 2000, kidnapped, options...)
		assert.InDelta(t, 60, f.Summarize(nil)[0].Mean, reach)
		assert.InDelta(t, 40+14, slices.IndexFunc(reports, func(r smc.Report) bool { return r.Injected > 0 }), 1)
		assert.Zero(t, reports[len(reports)-1].Injected)
	}
	narrow := wandering
	narrow.X0SD = 1
	f, _ := filtered(t, searching{narrow}, 2000, kidnapped, inject)
	assert.InDelta(t, 60, f.Summarize(nil)[0].Mean, reach)
}

func TestInjectionIgnoresOutliersAndGaps(t *testing.T) {
	data := testkit.Column(t, "nile-gaps.csv", "flow")
	data[50] = 1800
	_, want := filtered(t, nileLevel, 500, data, smc.WithBootstrap())
	_, got := filtered(t, nileLevel, 500, data, smc.WithInjection(smc.InjectionOptions{}))
	assert.Equal(t, want, got)
}
