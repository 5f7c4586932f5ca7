package smctest_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/smctest"
	"github.com/kish-smc/kish/smc/vec"
)

var (
	level = models.LocalLevel{X0: 1, X0SD: 3, LevelSD: 1.5, ObsSD: 2}
	rows  = []float64{1, 2}
	quick = smctest.Options{Draws: 4000}
)

// counts has a bounded start, a two-sided step and a discrete measurement.
var counts = smc.Funcs[float64, float64]{
	InitFunc:           func(r *random.Stream, _ float64) float64 { return r.Exponential() },
	InitLogDensityFunc: func(_, x float64) float64 { return distuv.Exponential{Rate: 1}.LogProb(x) },
	TransitionFunc: func(r *random.Stream, _, x float64) float64 {
		return x + (1+r.Float64())*float64(2*r.IntN(2)-1)
	},
	TransitionLogDensityFunc: func(_, from, to float64) float64 {
		return distuv.Uniform{Min: 1, Max: 2}.LogProb(math.Abs(to-from)) - math.Ln2
	},
	ObserveFunc:       func(r *random.Stream, _, x float64) float64 { return r.Poisson(1 + x*x) },
	LogLikelihoodFunc: func(y, x float64) float64 { return distuv.Poisson{Lambda: 1 + x*x}.LogProb(y) },
}

var fixes = []models.Fix{{X: 1, Y: 0}, {DT: 2, X: 2, Y: math.NaN()}, {DT: 0, X: 3, Y: 1}}

func checkSoundModels(t *testing.T, o smctest.Options) {
	assert.NoError(t, smctest.Check(level, []float64{1, math.NaN(), 2}, o))
	assert.NoError(t, smctest.Check(models.DefaultSV(), rows, o))
	assert.NoError(t, smctest.Check(models.DefaultCV(), fixes, o))
	assert.NoError(t, smctest.Check(counts, rows, o))
	assert.NoError(t, smctest.Check(listModel(), rows, o))
}

func TestSoundModelsPass(t *testing.T) { checkSoundModels(t, smctest.Options{}) }

// faulty is a local level with one method replaced.
type faulty struct {
	LocalLevel       models.LocalLevel
	init, transition func(b *smc.Block, y float64, x []float64)
	likelihood       func(b *smc.Block, y float64, x, out []float64)
}

func (m faulty) Unwrap() any { return m.LocalLevel }

func (m faulty) Init(b *smc.Block, y float64, x []float64) {
	if m.init == nil {
		m.init = m.LocalLevel.Init
	}
	m.init(b, y, x)
}

func (m faulty) Transition(b *smc.Block, y float64, x []float64) {
	if m.transition == nil {
		m.transition = m.LocalLevel.Transition
	}
	m.transition(b, y, x)
}

func (m faulty) LogLikelihood(b *smc.Block, y float64, x, out []float64) {
	if m.likelihood == nil {
		m.likelihood = m.LocalLevel.LogLikelihood
	}
	m.likelihood(b, y, x, out)
}

func TestPlantedFaultsAreFound(t *testing.T) {
	type block = *smc.Block
	var shared atomic.Uint64
	for _, c := range []struct {
		fault, want string
		model       faulty
	}{
		{"variance for sd", "TransitionLogDensity does not match", faulty{transition: func(b block, _ float64, x []float64) { b.Rand().AddNormal(x, 1.5*1.5) }}},
		{"drift", "TransitionLogDensity does not match", faulty{transition: func(b block, _ float64, x []float64) { b.Rand().Autoregress(x, 1, 0.5, 1.5) }}},
		{"wrong prior", "InitLogDensity is about", faulty{init: func(b block, _ float64, x []float64) { b.Rand().FillNormal(x, 1, 2) }}},
		{"wrong prior", "ProposeInit makes", faulty{init: func(b block, _ float64, x []float64) { b.Rand().FillNormal(x, 1, 2) }}},
		{"one draw a block", "another distribution in blocks", faulty{transition: func(b block, _ float64, x []float64) { vec.Affine(x, x, 1, 1.5*b.Rand().Normal()) }}},
		{"forgotten remainder", "another distribution in blocks", faulty{transition: func(b block, _ float64, x []float64) { b.Rand().AddNormal(x[:len(x)&^3], 1.5) }}},
		{"wrong index", "another distribution in blocks", faulty{transition: func(b block, _ float64, x []float64) { b.Rand().FillNormal(x, x[0], 1.5) }}},
		{"global generator", "one seed gave two results", faulty{transition: func(_ block, _ float64, x []float64) {
			for i := range x {
				x[i] += 1.5 * rand.NormFloat64()
			}
		}}},
		{"shared scratch", "when calls overlapped", faulty{transition: func(b block, _ float64, x []float64) {
			shared.Store(b.Rand().Uint64())
			runtime.Gosched()
			random.New(shared.Load()).AddNormal(x, 1.5)
		}}},
		{"NaN", "level of particle", faulty{
			transition: func(_ block, _ float64, x []float64) { vec.Sqrt(x, x) },
			likelihood: func(_ block, _ float64, _, out []float64) { clear(out) },
		}},
		{"panic", "panicked: oops", faulty{transition: func(block, float64, []float64) { panic("oops") }}},
		{"failure", "oops", faulty{init: func(b block, _ float64, _ []float64) { b.Fail(0, errors.New("oops")) }}},
		{"adding to out", "must set", faulty{likelihood: func(_ block, y float64, x, out []float64) { vec.AddNormalLogDensity(out, x, y, 2) }}},
		{"missing constant", "LogLikelihood is about", faulty{likelihood: func(b block, y float64, x, out []float64) {
			level.LogLikelihood(b, y, x, out)
			vec.Affine(out, out, 1, math.Log(2*math.Pi)/2)
		}}},
		{"normalising in a block", "alone", faulty{likelihood: func(b block, y float64, x, out []float64) {
			level.LogLikelihood(b, y, x, out)
			vec.Affine(out, out, 1, -slices.Max(out))
		}}},
		{"weighing in place", "changed the particles", faulty{likelihood: func(b block, y float64, x, out []float64) {
			vec.Affine(x, x, 1, -y)
			level.LogLikelihood(b, 0, x, out)
		}}},
	} {
		c.model.LocalLevel = level
		assert.ErrorContains(t, smctest.Check(c.model, rows, quick), c.want, c.fault)
	}
}

func TestUnnormalizedAllowsAMissingConstant(t *testing.T) {
	model := counts
	model.InitLogDensityFunc = func(_, x float64) float64 { return 1 - x }
	require.ErrorContains(t, smctest.Check(model, rows, quick), "InitLogDensity is about")
	assert.NoError(t, smctest.Check(model, rows, smctest.Options{Draws: 4000, Unnormalized: true}))
}

func listModel() smc.Funcs[[]float64, float64] {
	return smc.Funcs[[]float64, float64]{
		InitFunc: func(*random.Stream, float64) []float64 { return []float64{0} },
		TransitionFunc: func(r *random.Stream, _ float64, x []float64) []float64 {
			x[0] += r.Normal()
			return x
		},
		LogLikelihoodFunc: func(y float64, x []float64) float64 { return -math.Abs(y - x[0]) },
		CloneFunc:         slices.Clone[[]float64],
	}
}

func TestSharedMemoryIsFound(t *testing.T) {
	shallow := listModel()
	shallow.CloneFunc = func(x []float64) []float64 { return x }
	assert.ErrorContains(t, smctest.Check(shallow, rows, quick), "Clone must copy")

	aliased, start := listModel(), []float64{0}
	aliased.InitFunc = func(*random.Stream, float64) []float64 { return start }
	assert.ErrorContains(t, smctest.Check(aliased, rows, quick), "moving one particle changed another")
}

func TestTooLittleToCheck(t *testing.T) {
	assert.ErrorContains(t, smctest.Check(level, rows[:1], quick), "at least 2 rows")
}

// The sampler takes 4 as a standard deviation, and the density takes it as a variance.
func Example() {
	model := smc.Funcs[float64, float64]{
		InitFunc:          func(r *random.Stream, _ float64) float64 { return r.Normal() },
		TransitionFunc:    func(r *random.Stream, _, x float64) float64 { return x + r.Normal() },
		ObserveFunc:       func(r *random.Stream, _, x float64) float64 { return x + 4*r.Normal() },
		LogLikelihoodFunc: func(y, x float64) float64 { return distuv.Normal{Mu: x, Sigma: math.Sqrt(4)}.LogProb(y) },
	}
	fmt.Println(smctest.Check(model, []float64{0.3, -1.2, 2.5}, smctest.Options{}))
	// Output: step 0: LogLikelihood does not match what Observe draws; compare their means and spreads
}
