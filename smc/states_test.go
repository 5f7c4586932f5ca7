package smc_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

// listed starts at the given states, and weighs particle i by the row's element i.
type listed[S any] []S

func (l listed[S]) Init(_ *smc.Block, _ []float64, x []S)                       { copy(x, l) }
func (listed[S]) Transition(*smc.Block, []float64, []S)                         {}
func (listed[S]) LogLikelihood(_ *smc.Block, y []float64, _ []S, out []float64) { copy(out, y) }

func gathers[S any](t *testing.T, a, b, c S) {
	f := mustFilter(t, listed[S]{a, b, c}, 3, smc.WithThreshold(1), smc.WithResampler(dictated{0, 0, 1}))
	mustRun(t, f, logsOf(1, 1, 1), logsOf(1, 1, 1))
	assert.Equal(t, []S{a, a, b}, f.Particles())
	assert.Equal(t, []int{0, 0, 1}, f.Ancestors(nil))
}

func TestGatheringReadsTheOldStates(t *testing.T) {
	gathers(t, "a", "b", "c")
	gathers(t, 1.0, 2.0, 3.0)
	gathers(t, [3]int8{1}, [3]int8{2}, [3]int8{3})
	gathers(t, [3]int{1, 2, 3}, [3]int{4, 5, 6}, [3]int{7, 8, 9})
	gathers(t, struct{}{}, struct{}{}, struct{}{})
}

func TestStatesWithSlicesAreCloned(t *testing.T) {
	next := 0
	model := smc.Funcs[[]int, int]{
		InitFunc:          func(*random.Stream, int) []int { next++; return []int{next} },
		TransitionFunc:    func(_ *random.Stream, _ int, x []int) []int { x[0]++; return x },
		LogLikelihoodFunc: func(int, []int) float64 { return 0 },
	}
	_, err := smc.New(model, 2)
	assert.ErrorIs(t, err, smc.ErrUnsupported)
	assert.ErrorContains(t, err, "CloneFunc")

	model.CloneFunc = slices.Clone
	f := mustFilter(t, model, 2, smc.WithThreshold(1), smc.WithResampler(dictated{0, 0}))
	mustRun(t, f, 0, 0)
	history := f.Snapshot()
	require.NoError(t, f.Predict(0))
	require.NoError(t, f.Predict(0))
	assert.Equal(t, [][]int{{2}, {2}}, history.Particles)
	assert.Equal(t, [][]int{{4}, {4}}, f.Particles())
}

// ramp has element k of each particle at its element 0, plus k.
type ramp int

func (r ramp) Width() int { return int(r) }

func (r ramp) Init(b *smc.Block, y float64, x []float64) { r.Transition(b, y, x) }

func (r ramp) Transition(b *smc.Block, _ float64, x []float64) {
	for particle := range slices.Chunk(x, int(r)) {
		particle[0] = particle[r-1] - float64(r-1) + b.Rand().Normal()
		for k := range particle {
			particle[k] = particle[0] + float64(k)
		}
	}
}

func (r ramp) LogLikelihood(_ *smc.Block, y float64, x, out []float64) {
	for i := range out {
		out[i] = -math.Abs(x[i*int(r)] - y)
	}
}

func TestWideStatesKeepTheirShape(t *testing.T) {
	f := mustFilter(t, ramp(30), 50, smc.WithThreshold(1), smc.WithBlockSize(16))
	mustRun(t, f, -29, -28, -27, -28, -29)
	snapshot, summaries := f.Snapshot(), f.Summarize(nil, 0.5)
	require.Len(t, snapshot.Particles, 1500)
	require.Len(t, snapshot.Weights, 50)
	require.Len(t, summaries, 30)
	assert.Equal(t, "x29", summaries[29].Name)
	assert.InDelta(t, summaries[0].Mean+29, summaries[29].Mean, 1e-12)
	assert.InDelta(t, summaries[0].SD*summaries[0].SD, snapshot.Covariance()[3][17], 1e-12)
	assert.InDelta(t, summaries[7].Quantiles[0], snapshot.Summarize(nil, 0.5)[7].Quantiles[0], 0)
}

func TestAnglesAreSummarisedOnTheCircle(t *testing.T) {
	type pose struct {
		Heading float64 `kish:",angle"`
	}
	f := mustFilter(t, listed[pose]{{3.1}, {-3.1}}, 2)
	mustRun(t, f, logsOf(.75, .25))
	heading := f.Summarize(nil, 0, 1)[0]
	assert.Equal(t, smc.Component{Name: "heading", Angle: true}, heading.Component)
	assert.InDelta(t, 3.120787, heading.Mean, 1e-6)
	assert.InDeltaSlice(t, []float64{3.1, 2*math.Pi - 3.1}, heading.Quantiles, 1e-12)
	assert.InDelta(t, .75*.25*(2*math.Pi-6.2)*(2*math.Pi-6.2), f.Snapshot().Covariance()[0][0], 1e-12)
}

type wrapped struct{ smc.Model[float64, float64] }

func (w wrapped) Unwrap() any { return w.Model }

func TestAsSeesThroughWrappersAndNilFuncs(t *testing.T) {
	_, err := smc.As[smc.Densities[float64, float64]](wrapped{unitWalk})
	assert.NoError(t, err)
	_, err = smc.As[smc.Observer[float64, float64]](wrapped{smc.Funcs[float64, float64]{}})
	assert.ErrorIs(t, err, smc.ErrUnsupported)
	assert.ErrorContains(t, err, "ObserveFunc")
}

func TestFuncsSimulateWithInputs(t *testing.T) {
	type row struct {
		Push  float64 `kish:",input"`
		Count int
	}
	model := smc.Funcs[float64, row]{
		InitFunc:          func(*random.Stream, row) float64 { return 1 },
		TransitionFunc:    func(_ *random.Stream, y row, x float64) float64 { return x + y.Push },
		LogLikelihoodFunc: func(row, float64) float64 { return 0 },
		ObserveFunc:       func(_ *random.Stream, _ row, x float64) row { return row{Count: int(2 * x)} },
	}
	states, data, err := smc.Simulate(model, []row{{Push: 5}, {Push: 3}}, 0)
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 4}, states)
	assert.Equal(t, []row{{5, 2}, {3, 8}}, data)
}

func TestConditioningDrawsTheOthersIndependently(t *testing.T) {
	f := mustFilter(t, scripted{}, 3, smc.WithThreshold(1))
	testkit.MeanIs(t, 0.6*0.6, overSeeds(t, f, 4000, func() float64 {
		mustRun(t, f, logsOf(.1, .6, .3))
		f.Condition([]int{7}, 2)
		require.NoError(t, f.Predict(nil))
		require.Equal(t, [2]int{7, 2}, [2]int{f.Particles()[2], f.Ancestors(nil)[2]})
		if x := f.Particles(); x[0] == 1 && x[1] == 1 {
			return 1
		}
		return 0
	}), "the chance that both others descend from particle 1")
}

func TestSlipsInTagsAreRefused(t *testing.T) {
	type noComma struct {
		Heading float64 `kish:"angle"`
	}
	type misspelt struct {
		Heading float64 `kish:",angel"`
	}
	type named struct {
		Heading float64 `kish:"angle,"`
	}
	_, err := smc.New(listed[noComma]{}, 1)
	assert.ErrorContains(t, err, `noComma.Heading is ambiguous: write kish:",angle"`)
	_, err = smc.New(listed[[2]misspelt]{}, 1)
	assert.ErrorContains(t, err, `unknown option "angel"`)
	_, err = smc.New(constant[noComma](), 1)
	assert.ErrorContains(t, err, "ambiguous")
	assert.Equal(t, []smc.Component{{Name: "angle"}}, mustFilter(t, listed[named]{}, 1).Snapshot().Components())
}

func constant[Y any]() smc.Funcs[float64, Y] {
	return smc.Funcs[float64, Y]{
		InitFunc:          func(*random.Stream, Y) float64 { return 0 },
		TransitionFunc:    func(*random.Stream, Y, float64) float64 { return 0 },
		LogLikelihoodFunc: func(Y, float64) float64 { return 0 },
		ObserveFunc:       func(_ *random.Stream, y Y, _ float64) Y { return y },
	}
}

func TestFuncsCannotObserveASlice(t *testing.T) {
	_, _, err := smc.Simulate(constant[[]float64](), make([][]float64, 3), 0)
	assert.ErrorContains(t, err, "use an array or a struct")
	_, err = smc.New(constant[[]float64](), 1, smc.WithGate(5))
	assert.ErrorIs(t, err, smc.ErrUnsupported)
}
