package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWeightsErrNoMoreThanTheirLogsDo(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 0))
	for i := range 2000 {
		logw, w := []float64{[]float64{-1, weightFloor}[i%2] * r.Float64()}, []float64{0}
		Weights(w, logw, nil)
		miss := exactExp(exact(logw[0]))
		relative, _ := miss.Quo(miss.Sub(miss, exact(w[0])), exact(w[0])).Float64()
		require.Less(t, math.Abs(relative), 1.1*0x1p-52-logw[0]*0x1p-54)
	}
}

func TestSpecialValues(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	x := []float64{0, inf, -inf, nan, 5e-324, -745, -745.2, 709.8}
	Exp(x, x)
	assert.Equal(t, bitsOf([]float64{1, inf, 0, nan, 1, 5e-324, 0, inf}), bitsOf(x))
	x = []float64{0, inf, -inf, nan, 5e-324, 1, -1, math.Copysign(0, -1)}
	Log(x, x)
	assert.Equal(t, bitsOf([]float64{-inf, inf, nan, nan, -1074 * math.Ln2, 0, nan, -inf}), bitsOf(x))
}

func upperTail(x float64) float64 { return math.Erfc(x/math.Sqrt2) / 2 }

// fitsCells fails if Pearson's χ² is more than four of its standard deviations too large.
func fitsCells(t *testing.T, counts, expected []float64) {
	t.Helper()
	var chi2 float64
	for k, e := range expected {
		chi2 += (counts[k] - e) * (counts[k] - e) / e
	}
	df := float64(len(expected) - 1)
	require.Less(t, chi2, df+4*math.Sqrt(2*df))
}

func TestNormalsFitTheirDistribution(t *testing.T) {
	const n, cells, reach = 8000 * Chunk, 180, 4.5 // the end cells hold the tails
	var g Generator
	g.Seed(Key(5))
	counts, expected := make([]float64, cells), make([]float64, cells)
	for range n / Chunk {
		for _, z := range g.Normals(Chunk) {
			counts[int(min(max((z+reach)/(2*reach)*cells, 0), cells-1))]++
		}
	}
	above := 1.0
	for k := range expected {
		next := upperTail(-reach + 2*reach*float64(k+1)/cells)
		if k == cells-1 {
			next = 0
		}
		expected[k], above = n*(above-next), next
	}
	fitsCells(t, counts, expected)
}

// The rare path makes 0.1% of draws, so it is checked by itself: its density is the
// normal one less that of the layers, out to the far tail.
func TestDrawsOutsideTheLayersFillWhatTheyLeave(t *testing.T) {
	leftAbove := func(x float64) float64 {
		mass := 2 * upperTail(x)
		for index := range layers {
			if edge := theZiggurat().edge(index); edge > x {
				mass -= (1 - x/edge) / layers
			}
		}
		return mass
	}
	const n, cells, reach = 1_000_000, 400, 5.2
	var g Generator
	g.Seed(Key(6))
	counts, expected := make([]float64, cells+1), make([]float64, cells+1)
	for range n {
		counts[int(min(math.Abs(theZiggurat().rest.draw(&g))/reach*cells, cells))]++
	}
	for k := range cells {
		expected[k] = n * (leftAbove(reach*float64(k)/cells) - leftAbove(reach*float64(k+1)/cells)) / leftAbove(0)
	}
	expected[cells] = n * leftAbove(reach) / leftAbove(0)
	fitsCells(t, counts, expected)
}

// The stack is checked with the standard library's exp, and the assembly on every layer.
func TestLayersLieBeneathTheCurveOnEveryPath(t *testing.T) {
	z, y, unfit := theZiggurat(), 0.0, 0
	for i := range layers {
		edge := z.edge(min(2*i, 2*(layers-1-i)+1))
		if edge < 0 {
			unfit++
			continue
		}
		y += math.Sqrt(math.Pi/2) / layers / edge
		require.LessOrEqual(t, y, math.Exp(-edge*edge/2))
	}
	assert.LessOrEqual(t, unfit, 6)

	var want []float64
	for _, path := range Paths() {
		restore := Use(path)
		var g Generator
		var got []float64
		for range 30 * layers / Chunk { // a layer is left out with probability e⁻³⁰
			got = append(got, g.Normals(Chunk)...)
		}
		if restore(); path == Portable {
			want = got
		}
		require.True(t, slices.Equal(want, got), path)
	}
}
