package plots

import (
	"bytes"
	"image/gif"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/track"
)

func twoTracks() *track.Result {
	r := &track.Result{Tracks: []*track.Track{{Name: "<a> & b"}, {Name: "$c$"}}}
	for k, t := range r.Tracks {
		for i := range 3 {
			x, y := 50*float64(i), 100*float64(k)
			t.Points = append(t.Points, track.Point{Estimate: track.Estimate{Time: float64(i), X: x, Y: y, ESS: 0.2 + 0.4*float64(k)}, FixX: x, FixY: y})
		}
	}
	wild := &r.Tracks[0].Points[1]
	wild.FixY, wild.Outlier = 1e6, 1
	r.Tracks[0].Wild = []track.Point{*wild}
	return r
}

func TestAWildFixIsMarkedAndDoesNotSetTheScale(t *testing.T) {
	figure := Fleet(twoTracks())
	page, err := figure.layOut()
	require.NoError(t, err)
	_, y := page.rows[0][0].scales()
	assert.Less(t, y.high, 150.0)
	assert.Subset(t, textsOf(t, figure), []string{"<a> & b", "$c$", "wild fixes"})
	assert.True(t, render(t, figure).colored(0, 50, y.high-(y.high-y.low)/150), "at the edge")
}

func TestAFleetIsAnimatedAboveItsESS(t *testing.T) {
	a := FleetAnimation(twoTracks())
	assert.InDeltaSlice(t, []float64{0.4, 0.4, 0.4}, a.Run.ESS, 1e-12)
	var out bytes.Buffer
	require.NoError(t, a.Write(t.Context(), &out))
	decoded, err := gif.DecodeAll(&out)
	require.NoError(t, err)
	assert.Len(t, decoded.Image, 3)
}
