package plots_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/plots"
)

func TestManySeriesAreNamedAsFarAsTheyFit(t *testing.T) {
	for _, count := range []int{1, 5, 23, 40} {
		var runs []plots.Run
		var scenes []plots.Scene
		for k := range count {
			name, values := fmt.Sprint("<", k), []float64{float64(k), float64(k + 1)}
			runs = append(runs, plots.Run{Name: name, Time: values, States: []plots.State{{Name: "x", Mean: values}}})
			scenes = append(scenes, plots.Scene{Name: name, Estimate: plots.XY{X: values, Y: values}})
		}
		var multiples, tracks strings.Builder
		figure := plots.Multiples(runs...)
		require.NoError(t, figure.Write(&multiples, "svg"))
		require.NoError(t, plots.Tracks(scenes...).Write(&tracks, "svg"))
		shown := min(count, plots.MaxMultiples)
		require.Equal(t, shown, strings.Count(multiples.String(), "&lt;"))
		require.Greater(t, figure.Panels[0].X.Max, float64(shown), "the first panel spans the last one's times")
		require.Equal(t, count%40, strings.Count(tracks.String(), "&lt;"))
	}
}
