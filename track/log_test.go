package track_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/internal/traffic"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
	"github.com/kish-smc/kish/table/gpx"
	"github.com/kish-smc/kish/track"
)

func run(t *testing.T, text string, live bool, s track.Settings) (*track.Result, error) {
	t.Helper()
	o := table.Options{Live: live, Decoders: []table.Decoder{gpx.Decoder{}}}
	in, err := table.FromBytes([]byte(text), "log", o)
	if live {
		in, err = table.NewReader(strings.NewReader(text), "log", o)
	}
	require.NoError(t, err)
	log, err := track.Open(in, series.Options{})
	if err != nil {
		return nil, err
	}
	return log.Run(t.Context(), s)
}

func smoothed(t *testing.T, text string) *track.Result {
	t.Helper()
	r, err := run(t, text, false, track.Settings{})
	require.NoError(t, err)
	return r
}

// The limits are 1.1 times the RMSE of the model cv at its best, and 1.3 times in the tunnel.
func TestLogsThatDefeatAPlainFilter(t *testing.T) {
	for name, limit := range map[string]float64{"gate": 1.1 * 4.2, "tunnel": 1.3 * 8.8, "accuracy": 1.1 * 8.1, "whole-seconds": 1.1 * 0.8} {
		text, err := os.ReadFile("testdata/" + name + ".csv")
		require.NoError(t, err)
		clean := smoothed(t, string(text))
		lines, thrown := strings.Split(string(text), "\n"), 0
		for i := 25; i < len(lines); i += 50 {
			cells := strings.Split(lines[i], ",")
			var at gps.Origin
			if _, err := fmt.Sscan(cells[1]+" "+cells[2], &at.Lat, &at.Lon); err == nil {
				lat, lon := at.Degrees(300*math.Cos(float64(i)), 300*math.Sin(float64(i)))
				cells[1], cells[2], thrown = fmt.Sprint(lat), fmt.Sprint(lon), thrown+1
			}
			lines[i] = strings.Join(cells, ",")
		}
		wild := smoothed(t, strings.Join(lines, "\n"))
		t.Logf("%s: RMSE %.2f m, and %.2f m with wild fixes", name, clean.RMSE(), wild.RMSE())
		assert.Less(t, max(clean.RMSE(), wild.RMSE()), limit, name)
		assert.Equal(t, []int{0, thrown}, []int{clean.Outliers, wild.Outliers}, name)
	}
}

// fleet returns the lines of a log without its header. The vehicles take turns.
func fleet(home gps.Origin, rows int, names ...string) []string {
	lines := make([]string, rows*len(names))
	for k, name := range names {
		_, fixes := traffic.Drive(uint64(len(name)), rows, 2, 3)
		for i, f := range fixes {
			lat, lon := home.Degrees(f.X, f.Y)
			lines[i*len(names)+k] = fmt.Sprintf("2024-05-04 09:%02d:%02d,%s,%.7f,%.7f\n", i/30, 2*i%60, name, lat, math.Remainder(lon, 360))
		}
	}
	return lines
}

const header = "time,vehicle,lat,lon\n"

func places(t *track.Track) (all [][3]float64) {
	for _, p := range t.Points {
		all = append(all, [3]float64{p.Lat, p.Lon, p.Speed})
	}
	return all
}

func TestAVehicleIsTheSameHoweverItIsWritten(t *testing.T) {
	home := gps.Origin{Lat: -33.9, Lon: 18.4}
	alone := fleet(home, 20, "van")
	want := places(smoothed(t, header+strings.Join(alone, "")).Tracks[0])

	late, backwards := slices.Clone(alone), slices.Clone(alone)
	late[3], late[9] = late[9], late[3]
	slices.Reverse(backwards)
	lettered := strings.NewReplacer(",-33.", ",S 33.", "\n", "E\n").Replace(strings.Join(alone, ""))
	for name, text := range map[string]string{
		"in a fleet": header + strings.Join(fleet(home, 20, "lorry", "van"), ""),
		"late rows":  header + strings.Join(late, ""),
		"backwards":  header + strings.Join(backwards, ""),
		"lettered":   "Time,MMSI,Latitude_degrees,Longitude_degrees\n" + lettered,
	} {
		tracks := smoothed(t, text).Tracks
		assert.Equal(t, want, places(tracks[len(tracks)-1]), name)
	}
}

func TestSpeedAndCourse(t *testing.T) {
	text := "t,x,y\n"
	for i := range 30 {
		text += fmt.Sprintf("%d,%d,%d\n", 2*i, -6*i, 8*i)
	}
	r, err := run(t, text, false, track.Settings{Every: 5})
	require.NoError(t, err)
	require.Len(t, r.Tracks[0].Points, 12)
	for i, p := range r.Tracks[0].Points {
		assert.InDeltaSlice(t, []float64{-15 * float64(i), 5, 323.13}, []float64{p.X, p.Speed, p.Course}, 0.01)
		assert.Equal(t, fmt.Sprint(5*i), p.Label)
	}
	assert.InDelta(t, 290, r.Tracks[0].Distance, 0.01)
	assert.ErrorIs(t, r.WriteGPX(new(bytes.Buffer)), track.ErrNoDegrees)
}

func TestAPipeDoesNotLookAhead(t *testing.T) {
	lines := fleet(gps.Origin{Lat: 48, Lon: 11}, 40, "lorry", "van")
	var results []*track.Result
	for _, n := range []int{50, 80} {
		r, err := run(t, header+strings.Join(lines[:n], ""), true, track.Settings{Keep: true})
		require.NoError(t, err)
		require.Len(t, r.Tracks, 2)
		results = append(results, r)
	}
	assert.Equal(t, places(results[0].Tracks[1]), places(results[1].Tracks[1])[:25])
}

func TestMapsKeepNamesAsTextAndCutTheDateLine(t *testing.T) {
	const name = `<b>&</name>]]>'\`
	text := header
	for i := range 10 {
		text += fmt.Sprintf("2024-05-04 09:00:%02d,%s,10,%.5f\n", i, name, math.Remainder(179.99955+1e-4*float64(i), 360))
	}
	r := smoothed(t, text)
	var out bytes.Buffer
	require.NoError(t, r.WriteGeoJSON(&out))
	var collection struct {
		Features []struct {
			Geometry   struct{ Coordinates [][2]float64 }
			Properties struct {
				Track  string
				Speeds []float64
			}
		}
	}
	require.NoError(t, json.Unmarshal(out.Bytes(), &collection))
	require.Len(t, collection.Features, 2)
	for k, f := range collection.Features {
		assert.Equal(t, name, f.Properties.Track)
		assert.InDeltaSlice(t, []float64{[]float64{179.99955, -179.99995}[k], 10}, f.Geometry.Coordinates[0][:], 1e-6)
		assert.InDelta(t, 10.95, f.Properties.Speeds[4], 0.02)
	}

	out.Reset()
	require.NoError(t, r.WriteGPX(&out))
	again := smoothed(t, out.String()).Tracks[0]
	assert.Equal(t, name, again.Name)
	assert.Equal(t, "2024-05-04T09:00:09Z", again.Points[9].Label)
	assert.InDelta(t, r.Tracks[0].Distance, again.Distance, 0.1)
}

func TestBadLogsSayWhatToDo(t *testing.T) {
	for text, want := range map[string]string{
		"t,lat,lon\n0,4807.038,1131.0\n":                  "line 2: 4807.038, 1131 is not a latitude",
		"t,lat,lon\n0,48,11\n1,north,11\n":                "--on-error skip",
		"t,lat,lon\n0,0,0\n1,0,0\n":                       "no row with a time and a position",
		"t,lat,lon\n1000,48,11\n2000,48,11\n3000,48,11\n": "--time-unit",
		"t,x,y,track\n0,0,0,89.5\n1,9,0,90.5\n":           "a heading or an identifier",
		"t,lat,x\n0,48,11\n":                              "--column x=LONGITUDE",
		"t,ship,x,y\n0,a,1,1\n1,,1,1\n2,a,1,1\n":          "belongs to no track",
	} {
		_, err := run(t, text, false, track.Settings{})
		assert.ErrorContains(t, err, want, text)
	}
	_, err := run(t, "t,x,y\n0,1,1\n1e6,1,1\n", false, track.Settings{Every: 0.001})
	assert.ErrorContains(t, err, "limit")
}

func TestTheShippedScans(t *testing.T) {
	in, err := table.Open(testkit.Path(t, "scans.csv"), table.Options{})
	require.NoError(t, err)
	defer in.Close()
	log, err := track.OpenDetections(in, series.Options{})
	require.NoError(t, err)
	found, truth := new(traffic.Positions), new(traffic.Positions)
	r, err := log.Run(t.Context(), track.Settings{Each: func(_ *track.Track, p track.Point) error {
		found.Add(p.Time, p.X, p.Y)
		return nil
	}})
	require.NoError(t, err)
	xs, ys := testkit.Column(t, "scans-truth.csv", "x"), testkit.Column(t, "scans-truth.csv", "y")
	for i, time := range testkit.Column(t, "scans-truth.csv", "t") {
		truth.Add(time, xs[i], ys[i])
	}
	const oracle = 5.619 // computed without kish
	assert.Less(t, truth.GOSPA(found), 1.8*oracle)
	assert.Len(t, r.Tracks, 12)
}

func TestHemispheresAndStrayTimes(t *testing.T) {
	signed, lettered, stray := "t,lat,lon\n", "t,lat,N/S,lon,E/W\n", "t,lat,lon\n"
	for i := range 12 {
		time, lat := fmt.Sprintf("2025-01-01 00:00:%02d", i), 50+float64(i)/1e4
		signed, lettered = signed+fmt.Sprintf("%s,-%v,-8\n", time, lat), lettered+fmt.Sprintf("%s,%v,S,8,W\n", time, lat)
		if stray += fmt.Sprintf("%s,-%v,-8\n", time, lat); i == 5 {
			stray += "1970-01-01 00:00:00,-50.0005,-8\n"
		}
	}
	want := smoothed(t, signed)
	for _, text := range []string{lettered, stray} {
		got := smoothed(t, text)
		assert.Equal(t, want.Origin, got.Origin)
		assert.Equal(t, places(want.Tracks[0]), places(got.Tracks[0]))
	}
}
