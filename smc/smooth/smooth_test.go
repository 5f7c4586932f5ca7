package smooth_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/smooth"
)

var (
	unit = models.LocalLevel{X0SD: 1, LevelSD: 1, ObsSD: 1}
	nile = models.LocalLevel{X0: 1000, X0SD: 500, LevelSD: 38.32884, ObsSD: 122.87799}
)

func newFilter[S, Y any](t testing.TB, model smc.Model[S, Y], n int, seed uint64, options ...smc.Option) *smc.Filter[S, Y] {
	t.Helper()
	f, err := smc.New(model, n, append(options, smc.WithSeed(seed))...)
	require.NoError(t, err)
	return f
}

func run[S, Y any](t testing.TB, model smc.Model[S, Y], data []Y, n int, o smooth.Options, options ...smc.Option) *smooth.Paths[S] {
	t.Helper()
	paths, err := smooth.Run(t.Context(), newFilter(t, model, n, o.Seed, options...), data, o)
	require.NoError(t, err)
	return paths
}

// replicate checks the expectation of each estimate over independent runs.
func replicate(t *testing.T, runs int, want []float64, estimates func(seed uint64) []float64) {
	t.Helper()
	draws := make([][]float64, len(want))
	for seed := range uint64(runs) {
		for k, v := range estimates(seed) {
			draws[k] = append(draws[k], v)
		}
	}
	for k := range want {
		testkit.MeanIs(t, want[k], draws[k], fmt.Sprint("estimate ", k))
	}
}

func TestFirstStateUsesLaterRows(t *testing.T) {
	for name, options := range map[string][]smc.Option{
		"never resampling":                  {smc.WithThreshold(0)},
		"always resampling":                 {smc.WithThreshold(1)},
		"resampling only by the look-ahead": {smc.WithLookAhead(), smc.WithThreshold(0.7)},
		"guided":                            {smc.WithProposal()},
		"auxiliary":                         {smc.WithLookAhead(), smc.WithThreshold(1)},
	} {
		for _, o := range []smooth.Options{{Method: smooth.Ancestral}, {}, {Moves: 8, Paths: 700}} {
			t.Run(fmt.Sprint(name, o.Method, o.Moves), func(t *testing.T) {
				// Given y = [1, 2], the states have means 0.8 and 1.4, variances 0.4 and 0.6, and covariance 0.2.
				replicate(t, 40, []float64{0.8, 0.4, 1.4, 0.2}, func(seed uint64) []float64 {
					o.Seed = seed
					p := run(t, unit, []float64{1, 2}, 2000, o, options...)
					first, second := p.At(0).Particles, p.At(1).Particles
					return []float64{stat.Mean(first, nil), stat.Variance(first, nil), stat.Mean(second, nil), stat.Covariance(first, second, nil)}
				})
			})
		}
	}
}

func TestHiddenMarkovModelMatchesEnumeration(t *testing.T) {
	toOne, emitsOne := [2]float64{0.3, 0.8}, [2]float64{0.1, 0.75}
	flip := func(r *random.Stream, p float64) int { return int(r.Binomial(1, p)) }
	logMass := func(outcome int, p float64) float64 { return math.Log([2]float64{1 - p, p}[outcome]) }
	model := smc.Funcs[int, int]{
		InitFunc:                 func(r *random.Stream, _ int) int { return flip(r, 0.4) },
		TransitionFunc:           func(r *random.Stream, _, x int) int { return flip(r, toOne[x]) },
		LogLikelihoodFunc:        func(y, x int) float64 { return logMass(y, emitsOne[x]) },
		InitLogDensityFunc:       func(_, x int) float64 { return logMass(x, 0.4) },
		TransitionLogDensityFunc: func(_, from, to int) float64 { return logMass(to, toOne[from]) },
	}
	replicate(t, 40, []float64{0.2495130322, 0.7108184151, 0.4048789537}, func(seed uint64) (means []float64) {
		p := run(t, model, []int{0, 1, 0}, 1000, smooth.Options{Method: smooth.Backward, Moves: 4, Seed: seed})
		for row := range p.Rows() {
			means = append(means, p.At(row).Summarize(nil)[0].Mean)
		}
		return means
	})
}

func TestNileMatchesTheKalmanSmootherAtEveryYear(t *testing.T) {
	flow := testkit.Column(t, "nile.csv", "flow")
	means, sds := testkit.Column(t, "nile-exact.csv", "smoothed_mean"), testkit.Column(t, "nile-exact.csv", "smoothed_sd")
	var want []float64
	for year := range flow {
		want = append(want, means[year], sds[year]*sds[year])
	}
	replicate(t, 40, want, func(seed uint64) (estimates []float64) {
		p := run(t, nile, flow, 10_000, smooth.Options{Paths: 1000, Seed: seed})
		for year := range flow {
			x := p.At(year).Particles
			estimates = append(estimates, stat.Mean(x, nil), stat.MomentAbout(2, x, means[year], nil))
		}
		return estimates
	})
}

func TestBackwardSimulationKeepsEarlyRowsDiverse(t *testing.T) {
	flow := testkit.Column(t, "nile.csv", "flow")
	backward := run(t, nile, flow, 2000, smooth.Options{}, smc.WithBootstrap())
	ancestral := run(t, nile, flow, 2000, smooth.Options{Method: smooth.Ancestral}, smc.WithBootstrap())
	assert.Greater(t, backward.At(0).ESS, 5*ancestral.At(0).ESS)

	counts, squares := map[float64]float64{}, 0.0
	for _, x := range ancestral.At(0).Particles {
		counts[x]++
	}
	for _, count := range counts {
		squares += count * count
	}
	assert.InEpsilon(t, 2000*2000/squares, ancestral.At(0).ESS, 1e-12)
}

func TestWorkersDoNotChangePaths(t *testing.T) {
	flow := testkit.Column(t, "nile.csv", "flow")[:20]
	one, many := run(t, nile, flow, 9000, smooth.Options{Workers: 1}), run(t, nile, flow, 9000, smooth.Options{Workers: 5})
	assert.Equal(t, one.At(0).Particles, many.At(0).Particles)
	assert.NotEqual(t, one.At(0).Particles, one.At(1).Particles)
}

func TestEqualTimesAreOneState(t *testing.T) {
	fixes := []models.Fix{{X: 1, Y: 0}, {DT: 1, X: 2, Y: 1}, {DT: 0, X: 3, Y: 0}, {DT: 1, X: 3, Y: 2}}
	p := run(t, models.DefaultCV(), fixes, 1000, smooth.Options{Method: smooth.Backward})
	assert.Equal(t, p.At(1).Particles, p.At(2).Particles)
}

// trail remembers where it has been, in a slice that it changes in place.
var trail = smc.Funcs[[]float64, float64]{
	InitFunc: func(r *random.Stream, _ float64) []float64 { return []float64{r.Normal(), 0} },
	TransitionFunc: func(r *random.Stream, _ float64, x []float64) []float64 {
		x[0], x[1] = x[0]+r.Normal(), x[0]
		return x
	},
	LogLikelihoodFunc: func(y float64, x []float64) float64 { return -(y - x[0]) * (y - x[0]) },
	CloneFunc:         func(x []float64) []float64 { return []float64{x[0], x[1]} },
}

func TestModelWithoutDensitiesGetsAncestralPaths(t *testing.T) {
	data := []float64{0, 2, 1, 4, 3}
	p := run(t, trail, data, 200, smooth.Options{Paths: 50})
	assert.Equal(t, smooth.Ancestral, p.Method())
	for i := range p.Len() {
		path := p.Path(nil, i)
		for row := 1; row < len(data); row++ {
			require.Equal(t, path[row-1][0], path[row][1])
			require.NotEqual(t, path[row-1][0], path[row][0])
		}
	}
	_, err := smooth.Run(t.Context(), newFilter(t, trail, 10, 0), data, smooth.Options{Method: smooth.Backward})
	assert.ErrorIs(t, err, smc.ErrUnsupported)
}

// mirrored is the unit model as a particle of three elements: x, −x and the step.
type mirrored struct{}

func (mirrored) Width() int { return 3 }

func (m mirrored) Init(b *smc.Block, y float64, x []float64) { m.Transition(b, y, x) }

func (mirrored) Transition(b *smc.Block, _ float64, x []float64) {
	for i := 0; i < len(x); i += 3 {
		x[i] += b.Rand().Normal()
		x[i+1], x[i+2] = -x[i], float64(b.Step())
	}
}

func (mirrored) LogLikelihood(_ *smc.Block, y float64, x, out []float64) {
	for i := range out {
		out[i] = -(y - x[3*i]) * (y - x[3*i]) / 2
	}
}

func (mirrored) InitLogDensity(*smc.Block, float64, []float64, []float64) { panic("not needed") }

func (mirrored) TransitionLogDensity(b *smc.Block, y float64, from, to, out []float64) {
	for i := range out {
		if to[3*i+2] != float64(b.Step()) || from[3*i+2] != float64(b.Step()-1) || y != 2 {
			b.Fail(i, fmt.Errorf("wrong step or row: %d, %v", b.Step(), y))
		}
		out[i] = -(to[3*i] - from[3*i]) * (to[3*i] - from[3*i]) / 2
	}
}

func TestWideParticles(t *testing.T) {
	replicate(t, 30, []float64{0.8, -0.8, 0}, func(seed uint64) []float64 {
		s := run(t, mirrored{}, []float64{1, 2}, 1000, smooth.Options{Moves: 3, Seed: seed}).At(0).Summarize(nil)
		return []float64{s[0].Mean, s[1].Mean, s[2].Mean}
	})
	_, err := smooth.Run(t.Context(), newFilter(t, mirrored{}, 10, 0), []float64{1, 3}, smooth.Options{})
	assert.ErrorContains(t, err, "wrong step or row: 1, 3")
}

type brokenDensity struct{ models.LocalLevel }

func (brokenDensity) TransitionLogDensity(_ *smc.Block, _ float64, _, _, out []float64) {
	clear(out)
	out[len(out)-1] = math.NaN()
}

func TestNaNDensityIsAnError(t *testing.T) {
	_, err := smooth.Run(t.Context(), newFilter(t, brokenDensity{unit}, 10, 0), []float64{1, 2}, smooth.Options{})
	assert.ErrorIs(t, err, smc.ErrBadLikelihood)
	assert.ErrorContains(t, err, "step 1")
}

func TestFailedMeasurementCountsAsMissing(t *testing.T) {
	// Given y = [1, missing, 1], the middle state has mean 5/7.
	replicate(t, 30, []float64{5.0 / 7}, func(seed uint64) []float64 {
		h, err := smooth.NewHistory(newFilter(t, unit, 2000, seed, smc.WithThreshold(1)), smooth.Options{Seed: seed})
		require.NoError(t, err)
		for _, y := range []float64{1, 1e200, 1} {
			_, err := h.Step(y)
			require.Equal(t, y > 1, err != nil)
		}
		p, err := h.Paths(t.Context())
		require.NoError(t, err)
		return []float64{stat.Mean(p.At(1).Particles, nil)}
	})
}

func TestMemoryLimit(t *testing.T) {
	f, o := newFilter(t, unit, 1000, 0), smooth.Options{MaxBytes: 100_000}
	_, err := smooth.Run(t.Context(), f, make([]float64, 50), o)
	var tooMuch *smooth.MemoryError
	require.ErrorAs(t, err, &tooMuch)
	assert.InEpsilon(t, 50*1000*(8+4+4+4), tooMuch.Bytes, 0.01)
	assert.Zero(t, f.LogLikelihood(), "it refuses before any work")

	h, err := smooth.NewHistory(f, o)
	require.NoError(t, err)
	for row := range 5 {
		_, err = h.Step(0)
		require.Equal(t, row == 4, err != nil)
	}
	assert.ErrorAs(t, err, &tooMuch)
	assert.Equal(t, int64(math.MaxInt64), h.Bytes(math.MaxInt))
	_, err = smooth.NewFixedLag(f, 10, o)
	assert.ErrorAs(t, err, &tooMuch)
}

func TestRefusals(t *testing.T) {
	for _, o := range []smooth.Options{{Method: 7}, {Paths: -1}, {Moves: -1}, {Workers: -1}, {MaxBytes: -1}} {
		_, err := smooth.NewHistory(newFilter(t, unit, 10, 0), o)
		assert.Error(t, err)
	}
	_, err := smooth.Run(t.Context(), newFilter(t, unit, 10, 0), nil, smooth.Options{})
	assert.ErrorContains(t, err, "no rows")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = smooth.Run(ctx, newFilter(t, unit, 10, 0), make([]float64, 5), smooth.Options{Progress: func(_, _ int) { cancel() }})
	assert.ErrorIs(t, err, context.Canceled)

	assert.Len(t, run(t, unit, []float64{1}, 1, smooth.Options{}).Path(nil, 0), 1)
}
