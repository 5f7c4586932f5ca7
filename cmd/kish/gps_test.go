package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
)

const (
	fixSD         = 3          // metres on each axis
	metersPerLat  = 111_195.08 // on the sphere
	fixError      = fixSD * math.Sqrt2
	degreesHeader = "time,lat,lon,true_lat,true_lon\n"
)

// drive logs a car once a second, but for ten minutes after row gapAfter.
func drive(rows, gapAfter int, velocity func(second int) (east, north float64)) (lines []string) {
	noise, lat, lon := rand.New(rand.NewPCG(1, 1)), 60.0, -3.0
	for second := 0; len(lines) < rows; second++ {
		metersPerLon := metersPerLat * math.Cos(lat*math.Pi/180)
		if second <= gapAfter || second >= gapAfter+600 {
			lines = append(lines, fmt.Sprintf("%s,%.7f,%.7f,%.7f,%.7f\n", time.Unix(1.7e9+int64(second), 0).UTC().Format(time.RFC3339),
				lat+fixSD*noise.NormFloat64()/metersPerLat, lon+fixSD*noise.NormFloat64()/metersPerLon, lat, lon))
		}
		east, north := velocity(second)
		lat, lon = lat+north/metersPerLat, lon+east/metersPerLon
	}
	return lines
}

func cruising(int) (east, north float64) { return 24, -18 }

func gpsLog(lines []string) string { return degreesHeader + strings.Join(lines, "") }

// withFix replaces the measurement of a line.
func withFix(line, lat, lon string) string {
	cells := strings.Split(line, ",")
	cells[1], cells[2] = lat, lon
	return strings.Join(cells, ",")
}

func fileOf(t *testing.T, text string) string {
	return writeText(t, filepath.Join(t.TempDir(), "log.csv"), text)
}

func TestTheDefaultsHoldACarThroughATenMinuteGap(t *testing.T) {
	coldStart := drive(260, 230, cruising)
	for i := range 120 {
		coldStart[i] = withFix(coldStart[i], []string{"", "0"}[i%2], []string{"", "0"}[i%2])
	}
	for name, lines := range map[string][]string{
		"straight":   drive(150, 110, cruising),
		"early gap":  drive(150, 10, cruising),
		"cold start": coldStart,
		"turn in the gap": drive(150, 110, func(second int) (east, north float64) {
			if second > 130 {
				return 0, 30
			}
			return 30, 0
		}),
	} {
		for _, data := range []string{fileOf(t, gpsLog(lines)), "-"} {
			out := filepath.Join(t.TempDir(), "out.csv")
			summary := succeed(t, gpsLog(lines), "filter", "cv", data, "--json", "-o", out)
			assert.NotContains(t, summary, "the worst of", name) // Chance allows one poor row.
			assert.Greater(t, numberAt(t, summary, "ess.min"), 10.0, name)

			const last = 100
			table, truth := strings.SplitAfter(fileText(t, out), "\n"), gpsLog(lines[len(lines)-last:])
			tail := table[0] + strings.Join(table[len(table)-1-last:], "")
			var squares float64
			for column, meters := range map[string]float64{"lat": metersPerLat, "lon": metersPerLat / 2} {
				want := columnOf(t, truth, "true_"+column)
				for i, got := range columnOf(t, tail, column+"_mean") {
					miss := (got - want[i]) * meters
					squares += miss * miss / last
				}
			}
			assert.Less(t, math.Sqrt(squares), fixError, name)
		}
	}
}

func TestTheBootstrapFilterCollapsesAtTheGap(t *testing.T) {
	summary := succeed(t, "", "filter", "cv", fileOf(t, gpsLog(drive(150, 110, cruising))), "--json", "--proposal", "bootstrap")
	assert.Less(t, numberAt(t, summary, "ess.min"), 2.0)
	assert.Contains(t, summary, `"reliable": false`)
	assert.Contains(t, summary, "leave out --proposal")
}

func TestALogInMetersGetsAPriorIfItNeedsOne(t *testing.T) {
	text := "t,easting,northing\n"
	for i := range 20 {
		text += fmt.Sprintf("%d,%d,%d\n", i, 500_000+30*i, 4_000_000)
	}
	summary := succeed(t, "", "filter", "cv", fileOf(t, text), "--json", "-n", "2000", "-p", "y0=4000001")
	for name, want := range map[string]float64{"x0": 500_000, "y0": 4_000_001, "vx0": 30, "vy0": 0, "q": 0.1, "obs_sd": 2} {
		assert.InDelta(t, want, numberAt(t, summary, "parameters."+name+".value"), 1e-9, name)
	}
	assert.Zero(t, numberAt(t, summary, "ess.collapses"))

	assert.NotContains(t, succeed(t, "", "filter", "cv", testkit.Path(t, "track.csv"), "--json", "-n", "10"), `"from": "data"`)
	_, stderr, _ := runKish(t, "x,y\n0,0\n30,0\n60,0\n", "filter", "cv", "-")
	assert.Contains(t, stderr, "line 3 is as unlikely as")
}

func TestDegreesUnderAnyUsualName(t *testing.T) {
	body := strings.Join(drive(8, 99, cruising), "")
	logLikelihood := func(header string, flags ...string) float64 {
		return numberAt(t, succeed(t, "", append([]string{"filter", "cv", fileOf(t, header+body), "--json", "-n", "50"}, flags...)...), "loglik")
	}
	want := logLikelihood(degreesHeader)
	for _, names := range []string{"Latitude,Longitude", "LAT,LNG", "Latitude (deg),Longitude (deg)", "location-lat,location-long"} {
		assert.Equal(t, want, logLikelihood("time,"+names+",a,b\n"), names)
	}
	assert.Equal(t, want, logLikelihood("time,carLat,carLon,a,b\n", "--column", "x=carLon", "--column", "y=carLat"))
	assert.Equal(t, want, logLikelihood(degreesHeader, "--column", "x=lat", "--column", "y=lon"), "x is always east")
}

func TestOddFixes(t *testing.T) {
	lines := drive(30, 99, cruising)
	run := func(row int, lat, lon string, flags ...string) (stdout, stderr string, status int) {
		changed := slices.Clone(lines)
		changed[row] = withFix(lines[row], lat, lon)
		return runKish(t, "", append([]string{"filter", "cv", fileOf(t, gpsLog(changed)), "-n", "2000", "-p", "obs_sd=3", "-o", "-"}, flags...)...)
	}
	missing, _, _ := run(20, "", "")
	blank, stderr, _ := run(20, "0", "0")
	assert.Equal(t, missing, blank)
	assert.Contains(t, stderr, "(line 22) is at 0, 0")

	_, stderr, status := run(20, "6000.1", "-3")
	assert.Equal(t, statusFailed, status)
	assert.Contains(t, stderr, "line 22: lat is 6000.1, which is beyond ±90")
	skipped, _, _ := run(20, "6000.1", "-3", "--on-error", "skip")
	assert.Equal(t, missing, skipped)

	half, _, _ := run(20, strings.Split(lines[20], ",")[1], "")
	assert.Less(t, columnOf(t, half, "y_sd")[20], float64(fixSD), "the latitude is used")
	assert.Greater(t, columnOf(t, half, "x_sd")[20], float64(fixSD))

	_, stderr, _ = run(0, "60.01", "-3", "--gate", "5")
	assert.Contains(t, stderr, "1 row beyond 5 sd", "a wild first fix does not spoil the prior")

	_, stderr, _ = runKish(t, "", "filter", "cv", fileOf(t, "time,y,x,a,b\n"+strings.Join(lines, "")), "-n", "10")
	assert.Contains(t, stderr, "look like degrees")
}

func TestAGrowingLogKeepsItsOrigin(t *testing.T) {
	lines := drive(130, 115, cruising)
	lines[110] = withFix(lines[110], "", strings.Split(lines[110], ",")[2])
	r := newResumable(t, "cv -n 300 --gate 8 --check --forecast 2")
	wantSummary, wantTable := r.unbroken(t, gpsLog(lines))
	writeText(t, r.data, gpsLog(lines[:110]))
	succeed(t, "", r.args()...)
	writeText(t, r.data, gpsLog(lines))
	assert.Equal(t, withoutWarnings(wantSummary), withoutWarnings(succeed(t, "", r.args()...)))
	assert.Equal(t, wantTable, fileText(t, r.table))
}

func TestEqualTimesAreTwoMeasurementsOfOneInstant(t *testing.T) {
	var means, variances []float64
	for seed := range 20 {
		summary := succeed(t, "t,x,y\n5,1,0\n5,2,0\n", "filter", "cv", "-", "--json", "-n", "2000", "--seed", fmt.Sprint(seed))
		mean, sd := numberAt(t, summary, "state.x.mean"), numberAt(t, summary, "state.x.sd")
		means, variances = append(means, mean), append(variances, sd*sd+(mean-1)*(mean-1))
	}
	testkit.MeanIs(t, 1, means, "the mean of 0, 1 and 2")
	testkit.MeanIs(t, 4.0/3, variances, "a third of the variance of each")

	_, stderr, status := runKish(t, "t,x,y\n1,0,0\n3,0,0\n2,0,0\n", "filter", "cv", "-", "-n", "10")
	require.Equal(t, statusFailed, status)
	assert.Contains(t, stderr, "line 4: time runs backwards")
}

func TestTheRealWalkMatchesTheKalmanFilter(t *testing.T) {
	args := append([]string{"filter", "cv", testkit.Path(t, "gps.csv"), "--json"}, paramFlags(t, "gps", "q obs_sd x0 y0 vx0 vy0 pos_sd vel_sd")...)
	draws := overSeeds(t, 24, args)
	ratios := draws("loglik")
	for i := range ratios {
		ratios[i] = math.Exp(ratios[i] - testkit.Value(t, "gps", "loglik"))
	}
	testkit.MeanIs(t, 1, ratios, "likelihood ratio")
	for _, name := range []string{"x", "y", "vx", "vy"} {
		for _, key := range []string{"mean", "sd"} {
			testkit.MeanIs(t, testkit.Value(t, "gps", "last_filtered_"+key, name), draws("state."+name+"."+key), name+" "+key)
		}
	}
}
