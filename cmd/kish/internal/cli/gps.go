package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/kish-smc/kish/internal/gps"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

// trackAliases are other names for cv's columns.
var trackAliases = map[string][]string{
	"x": {"lon", "longitude", "lng", "long", "lon_deg", "longitude_deg", "gps_lon", "gps_longitude", "location-long", "east", "easting"},
	"y": {"lat", "latitude", "lat_deg", "latitude_deg", "gps_lat", "gps_latitude", "location-lat", "north", "northing"},
}

// geography turns a log's degrees into metres. What it remembers is in job.memo, so that
// checkpoints hold it.
type geography struct {
	job              *job
	lat, lon         int // in series.Row.Values
	trueLat, trueLon int // in series.Row.Truth, or -1
	origin           gps.Origin
}

// The keys of job.memo.
const originLat, originLon, lastLat, lastLon = "origin.lat", "origin.lon", "last.lat", "last.lon"

// findGeography returns nil unless the names of the two columns say that they are degrees.
func findGeography(j *job) (*geography, error) {
	names := j.data.Columns()
	g := &geography{job: j, lat: slices.IndexFunc(names, gps.IsLatitude), lon: slices.IndexFunc(names, gps.IsLongitude)}
	switch {
	case g.lat < 0 && g.lon < 0:
		return nil, nil
	case g.lat < 0 || g.lon < 0 || g.lat == g.lon:
		return nil, fmt.Errorf("%s: only one of the columns %s is named as degrees; give --column x=LONGITUDE --column y=LATITUDE, or two columns of metres",
			j.data.Table().Name(), strings.Join(names, " and "))
	}
	g.origin = gps.Origin{Lat: math.NaN(), Lon: math.NaN()}
	if lat, ok := j.memo[originLat]; ok {
		g.origin = gps.Origin{Lat: lat, Lon: j.memo[originLon]}
	}
	g.trueLat, g.trueLon = g.truth("y", names[g.lat]), g.truth("x", names[g.lon])
	if g.trueLat >= 0 && g.trueLon >= 0 {
		j.data.RenameTruth(g.trueLat, "y")
		j.data.RenameTruth(g.trueLon, "x")
	}
	j.data.Vet, j.transform = g.vet, g.project
	j.model.family = &adapter[models.Kinematics, models.Fix]{row: fixOf, build: g.build}
	return g, nil
}

// truth finds the true degrees of an axis, unless the table has its true metres.
func (g *geography) truth(axis, column string) int {
	data := g.job.data
	if data.Truth(axis) >= 0 {
		return -1
	}
	return max(data.Truth(column), data.Truth(trackAliases[axis][0]))
}

func (g *geography) build(values []float64) (smc.Model[models.Kinematics, models.Fix], error) {
	m, err := models.CV{}.WithParameters(values)
	if err != nil {
		return nil, err
	}
	return gps.Model{CV: m.(models.CV), Origin: &g.origin}, nil
}

func (g *geography) vet(values []float64) error {
	for k, limit := range [2]float64{90, 360} {
		if i := [2]int{g.lat, g.lon}[k]; math.Abs(values[i]) > limit {
			return fmt.Errorf("%s is %v, which is beyond ±%v; give decimal degrees, such as 48.1173 (not 4807.038 or 481173000)",
				g.job.data.Columns()[i], values[i], limit)
		}
	}
	return nil
}

// isBlank recognises the 0, 0 that receivers write while they have no fix.
func (g *geography) isBlank(row series.Row) bool {
	return row.Values[0] == 0 && row.Values[1] == 0 && !(math.Hypot(g.origin.Lat, g.origin.Lon) < 1)
}

// anchor makes a row the origin, if there is none yet and the row is a whole fix.
func (g *geography) anchor(row series.Row) {
	lat, lon := row.Values[g.lat], row.Values[g.lon]
	if math.IsNaN(g.origin.Lat) && !math.IsNaN(lat+lon) && !g.isBlank(row) {
		g.origin = gps.Origin{Lat: lat, Lon: lon}
		memo := g.job.memo
		memo[originLat], memo[originLon], memo[lastLat], memo[lastLon] = lat, lon, lat, lon
	}
}

// whole returns a row in metres, with NaN for both coordinates unless it has both.
func (g *geography) whole(row series.Row) models.Fix {
	fix := models.Fix{DT: row.DT, X: math.NaN(), Y: math.NaN()}
	if !g.isBlank(row) {
		fix.X, fix.Y = g.origin.Meters(row.Values[g.lat], row.Values[g.lon])
	}
	return fix
}

func (g *geography) project(row *series.Row) {
	g.anchor(*row)
	lat, lon, memo := row.Values[g.lat], row.Values[g.lon], g.job.memo
	if g.isBlank(*row) {
		g.job.app.Warn("no fix", "taken as missing: %s is at 0, 0, which receivers write when they have no fix", g.job.data.Where(*row))
		lat, lon = math.NaN(), math.NaN()
	}
	// Each axis depends a little on the other coordinate, so the latest stands in for a missing one.
	if !math.IsNaN(lat) {
		memo[lastLat] = lat
	}
	if !math.IsNaN(lon) {
		memo[lastLon] = lon
	}
	row.Values[0], _ = g.origin.Meters(memo[lastLat], lon)
	_, row.Values[1] = g.origin.Meters(lat, memo[lastLon])
	if g.trueLat >= 0 && g.trueLon >= 0 {
		truth := slices.Clone(row.Truth)
		truth[g.trueLon], truth[g.trueLat] = g.origin.Meters(truth[g.trueLat], truth[g.trueLon])
		row.Truth = truth
	}
}

// geographicOrigin returns the place that x and y count from, if the data are in degrees.
func (j *job) geographicOrigin() (origin gps.Origin, ok bool) {
	origin.Lat, ok = j.memo[originLat]
	origin.Lon = j.memo[originLon]
	return origin, ok
}

func (j *job) describeOrigin(w io.Writer) {
	if origin, ok := j.geographicOrigin(); ok {
		fmt.Fprintf(w, "\tprojected to metres east (x) and north (y) of latitude %v, longitude %v\n", origin.Lat, origin.Lon)
	}
}

// warnOfDegrees catches degrees under other names, which cv would take for a target at rest.
func warnOfDegrees(j *job, fixes []models.Fix) {
	if names := j.data.Columns(); j.isDefault("obs_sd") && gps.LookLikeDegrees(fixes) {
		j.app.Warn("degrees", "columns %s and %s barely change, so they look like degrees; if so, name them lon and lat, and if not, give -p obs_sd",
			names[0], names[1])
	}
}
