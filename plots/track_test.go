package plots

import (
	"bytes"
	"context"
	"image"
	"image/draw"
	"image/gif"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

func TestTrackHasEqualAxes(t *testing.T) {
	for _, corner := range [][2]float64{{1000, 1}, {1, 1000}, {0, 0}} {
		page, err := Track(Scene{Estimate: XY{[]float64{0, corner[0]}, []float64{0, corner[1]}}}).layOut()
		require.NoError(t, err)
		p := page.rows[0][0]
		x, y := p.scales()
		assert.InEpsilon(t, (x.high-x.low)/float64(p.frame.Size().X), (y.high-y.low)/float64(p.frame.Size().Y), 1e-12)
		assert.True(t, x.low < 0 && corner[0] < x.high && y.low < 0 && corner[1] < y.high)
	}
}

func TestTrackMarksItsStart(t *testing.T) {
	figure := Track(Scene{Estimate: XY{[]float64{math.NaN(), 2, 3}, []float64{math.NaN(), 5, 6}}})
	start := figure.Panels[0].Layers[1].(Points)
	assert.Equal(t, XY{[]float64{2}, []float64{5}}, XY{start.X, start.Y})
	assert.Contains(t, textsOf(t, figure), "start")
}

func TestTheCloudIsChosenByWeight(t *testing.T) {
	c := cloud{XY{count(9000), count(9000)}, make([]float64, 9000)}
	c.weights[7], c.weights[8000] = 4, 1
	shown, err := c.sample()
	require.NoError(t, err)
	copies := map[float64]int{}
	for _, x := range shown.X {
		copies[x]++
	}
	assert.Equal(t, map[float64]int{7: 1200, 8000: 300}, copies)
}

func TestAnimation(t *testing.T) {
	left := Scene{Cloud: XY{[]float64{0}, []float64{0}}}
	right := Scene{Cloud: XY{[]float64{9}, []float64{5}}, Measurements: XY{[]float64{4}, []float64{4}}}
	animation := Animation{Run: Run{ESS: []float64{9, 3}}, Frames: []Frame{{Scene: left}, {Step: 1, Scene: right}, {Scene: left}}}
	var out bytes.Buffer
	require.NoError(t, animation.Write(t.Context(), &out))
	decoded, err := gif.DecodeAll(&out)
	require.NoError(t, err)
	assert.Equal(t, []int{10, 10, 200}, decoded.Delay)

	var shown [][]byte
	screen := image.NewRGBA(decoded.Image[0].Bounds())
	for _, frame := range decoded.Image {
		draw.Draw(screen, frame.Bounds(), frame, image.Point{}, draw.Over)
		shown = append(shown, bytes.Clone(screen.Pix))
	}
	assert.False(t, bytes.Equal(shown[0], shown[1]))
	assert.True(t, bytes.Equal(shown[0], shown[2]), "a frame leaves no trace")
	changed := len(decoded.Image[1].Pix) - bytes.Count(decoded.Image[1].Pix, []byte{unchanged})
	assert.Less(t, changed, 600, "the axes and legend stay put")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, animation.Write(ctx, io.Discard), context.Canceled)
	assert.ErrorContains(t, animation.Save(t.Context(), "a.png"), ".gif")
	animation.Frames[0].Step = 2
	assert.ErrorContains(t, animation.Write(t.Context(), io.Discard), "frame 0 is at step 2")
	assert.ErrorContains(t, Animation{}.Write(t.Context(), io.Discard), "1 to 1000 frames")
}

func TestCloudTakesItsComponentsAndWeightsFromTheFilter(t *testing.T) {
	type state struct{ A, B, C float64 }
	filter, err := smc.New(smc.Funcs[state, float64]{
		InitFunc:          func(r *random.Stream, _ float64) state { return state{A: 1, B: 2, C: float64(3 + r.IntN(2))} },
		TransitionFunc:    func(_ *random.Stream, _ float64, s state) state { return s },
		LogLikelihoodFunc: func(_ float64, s state) float64 { return math.Log(s.C - 3) },
	}, 100)
	require.NoError(t, err)
	_, err = filter.Step(0)
	require.NoError(t, err)
	shown := Cloud(filter, 2, 0)
	assert.Equal(t, XY{[]float64{4}, []float64{1}}, XY{slices.Compact(shown.X), slices.Compact(shown.Y)})
}
