package catalog_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/internal/traffic"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/kalman"
	"github.com/kish-smc/kish/table"
	"github.com/kish-smc/kish/track"
)

// suited returns a model with some values, and the rows of a text as it sees them.
func suited(t *testing.T, m *catalog.Model, values map[string]float64, text string, o series.Options) (*catalog.Series, []lang.Row) {
	t.Helper()
	for name, v := range values {
		require.NoError(t, m.Set(name, v, catalog.Given))
	}
	in, err := table.FromBytes([]byte(text), "log", table.Options{})
	require.NoError(t, err)
	s, err := m.Read(in, o, nil)
	require.NoError(t, err)
	all, err := s.All()
	require.NoError(t, err)
	var rows []lang.Row
	for _, row := range all {
		rows = append(rows, catalog.Row(row))
	}
	return s, rows
}

func builtIn(t *testing.T, name string) *catalog.Model {
	m, err := catalog.Load(name)
	require.NoError(t, err)
	return m
}

// likelihoods returns estimates of the likelihood, over exp(scale).
func likelihoods(t *testing.T, s *catalog.Series, rows []lang.Row, scale float64, runs uint64, option smc.Option) (ratios []float64) {
	model, err := s.Build(s.Values())
	require.NoError(t, err)
	for seed := range runs {
		f, err := smc.New(model, 1000, smc.WithSeed(seed), smc.WithWorkers(1), option)
		require.NoError(t, err)
		_, err = f.Run(t.Context(), rows)
		require.NoError(t, err)
		ratios = append(ratios, math.Exp(f.LogLikelihood()-scale))
	}
	return ratios
}

func TestCVWeighsEachFixByItsAccuracy(t *testing.T) {
	const text = "t,x,y,Accuracy\n0,1,0,\n1,9,-7,10\n2,2,1,0.5\n3,3,1,0\n"
	sds, fixes := []float64{2, 10, 0.5, 2}, [][]float64{{1, 0}, {9, -7}, {2, 1}, {3, 1}}
	exact, err := kalman.Filter(t.Context(), kalman.Model{
		Initial: traffic.AtRest(0, 0, 2, 1), System: func(i int) kalman.System { return traffic.Glide(0.1, 1, sds[i]) },
	}, fixes)
	require.NoError(t, err)
	s, rows := suited(t, builtIn(t, "cv"), nil, text, series.Options{})
	assert.InDelta(t, 1, likelihoods(t, s, rows, exact.LogLikelihood, 1, smc.WithUnbiased())[0], 1e-9)
	testkit.MeanIs(t, 1, likelihoods(t, s, rows, exact.LogLikelihood, 30, smc.WithProposal()), "by the optimal proposal")

	_, rows = suited(t, builtIn(t, "cv"), nil, text, series.Options{Columns: map[string]string{"accuracy": series.None}})
	assert.Zero(t, rows[1].Accuracy)
}

func TestTheTextGPSIsTheModelOfPackageTrack(t *testing.T) {
	m := track.DefaultModel()
	m.Hold, m.Wild, m.PosSD, m.VelSD, m.AccuracyScale = 3, 0.2, 5, 3, 1.5
	fixes := []track.Fix{{}, {Time: 1, X: 4, Accuracy: 1}, {Time: 3, X: 60}, {Time: 4, X: math.NaN(), Y: math.NaN()}, {Time: 6, X: 20, Y: 3}, {Time: 7, X: 90}}
	text := "t,x,y,accuracy\n"
	for _, f := range fixes {
		text += fmt.Sprintf("%v,%v,%v,%v\n", f.Time, f.X, f.Y, f.Accuracy)
	}
	s, rows := suited(t, builtIn(t, "gps"), m.Values(), text, series.Options{})
	const scale = -45 // about the log-likelihood
	differences := likelihoods(t, s, rows, scale, 30, smc.WithUnbiased())
	for seed := range differences {
		f, err := track.NewFollower(m, track.Options{Particles: 1000, Seed: uint64(seed)})
		require.NoError(t, err)
		for _, fix := range fixes {
			_, err := f.Next(fix)
			require.NoError(t, err)
		}
		differences[seed] -= math.Exp(f.LogLikelihood() - scale)
	}
	testkit.MeanIs(t, 0, differences, "difference of the likelihoods")
	for _, p := range builtIn(t, "gps").Parameters {
		assert.Equal(t, track.DefaultModel().Values()[p.Name], p.Value, p.Name)
	}
}

func TestATextAsksForDegreesToBeProjected(t *testing.T) {
	const source = "version 2\nposition e, n\ninit { e ~ normal(0, 9); n ~ normal(0, 9) }\nobserve { e ~ normal(e, 1); n ~ normal(n, 1) }"
	text, err := lang.Compile("mine", source)
	require.NoError(t, err)
	s, rows := suited(t, catalog.New("mine", text), nil, "t,Latitude,Longitude\n0,60N,5W\n1,60.001N,5.001W\n2,,\n", series.Options{})
	assert.InDeltaSlice(t, []float64{-55.6, 111.2}, rows[1].Values, 0.01)
	assert.Equal(t, []float64{0, -1}, []float64{rows[1].Accuracy, rows[2].Accuracy})
	assert.Equal(t, "lon", s.Components()[3].Name)

	for old, want := range map[[2]string]string{
		{"position e, n", "position n, e"}: "2:10: a position is the first two columns",
		{"position e, n", "position e"}:    "the column of metres north",
		{"init {", "init { accuracy = 1;"}: "accuracy is built in",
	} {
		_, err := lang.Compile("mine", strings.Replace(source, old[0], old[1], 1))
		assert.ErrorContains(t, err, want)
	}
}

func TestTimesCutToSecondsAreSpread(t *testing.T) {
	text := "time,lat,lon\n"
	for i := 3; i < 22; i++ {
		text += fmt.Sprintf("2024-05-04 09:00:%02d,48,%.5f\n", i/5, 11+1e-5*float64(i))
	}
	s, rows := suited(t, builtIn(t, "cv"), nil, text, series.Options{})
	for _, row := range rows[1:] {
		assert.InDelta(t, 0.2, row.DT, 1e-12)
	}
	assert.Equal(t, 1.0, s.Future(1).DT)
	_, rows = suited(t, builtIn(t, "cv"), nil, text, series.Options{Interval: series.None})
	assert.Zero(t, rows[1].DT)
}

func TestARowKeepsItsAccuracyWhenSaved(t *testing.T) {
	for _, row := range []lang.Row{{DT: 1, Values: []float64{2, 3}, Accuracy: 4}, {Values: []float64{2}, Covariates: []float64{5, 6}, Accuracy: -1}} {
		data, err := row.MarshalBinary()
		require.NoError(t, err)
		var got lang.Row
		require.NoError(t, got.UnmarshalBinary(data))
		assert.Equal(t, row, got)
	}
}
