package catalog

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

// axes name those of a position, as [gps.Aliases] does.
var axes = [2]string{"x", "y"}

// geography turns a log's degrees into metres.
type geography struct {
	*Series
	lat, lon         int        // in series.Row.Values
	trueLat, trueLon int        // in series.Row.Truth, or -1
	origin           gps.Origin // NaN until the first fix
}

// findGeography sets none unless the names of the two columns say that they are degrees.
func (s *Series) findGeography() error {
	names := s.Rows.Columns()[:2]
	g := &geography{Series: s, lat: slices.IndexFunc(names, gps.IsLatitude), lon: slices.IndexFunc(names, gps.IsLongitude)}
	switch {
	case g.lat < 0 && g.lon < 0:
		return nil
	case g.lat < 0 || g.lon < 0 || g.lat == g.lon:
		return fmt.Errorf("%s: only one of the columns %s is named as degrees; give --column %s=LONGITUDE --column %s=LATITUDE, or two columns of metres",
			s.Rows.Table().Name(), strings.Join(names, " and "), s.Observed()[0], s.Observed()[1])
	}
	g.origin = gps.Origin{Lat: math.NaN(), Lon: math.NaN()}
	if s.Track.Origin != nil {
		g.origin = *s.Track.Origin
	}
	g.trueLat, g.trueLon = g.truth(1, names[g.lat]), g.truth(0, names[g.lon])
	if g.trueLat >= 0 && g.trueLon >= 0 {
		s.Rows.RenameTruth(g.trueLat, s.Observed()[1])
		s.Rows.RenameTruth(g.trueLon, s.Observed()[0])
	}
	s.Rows.Vet, s.geography, s.located = g.vet, g, s.placeInState()
	if s.resumed {
		return nil
	}
	var gaps []float64
	for _, row := range s.head[1:min(len(s.head), unitRows)] {
		gaps = append(gaps, row.DT)
	}
	if slices.Sort(gaps); len(gaps) == 0 {
		return s.Rows.CheckSeconds(0)
	}
	return s.Rows.CheckSeconds(gaps[len(gaps)/2])
}

// unitRows is how many rows show the usual time between fixes.
const unitRows = 4

// truth finds the true degrees of an axis, unless the table has its true metres.
func (g *geography) truth(axis int, column string) int {
	data := g.Rows
	if data.Truth(g.Observed()[axis]) >= 0 {
		return -1
	}
	return max(data.Truth(column), data.Truth(gps.Aliases()[axes[axis]][0]))
}

func (g *geography) vet(values []float64) error {
	for k, limit := range [2]float64{90, 360} {
		if i := [2]int{g.lat, g.lon}[k]; math.Abs(values[i]) > limit {
			return fmt.Errorf("%s is %v, which is beyond ±%v; give decimal degrees, such as 48.1173 (not 4807.038 or 481173000)",
				g.Rows.Columns()[i], values[i], limit)
		}
	}
	return nil
}

// isBlank recognises the 0, 0 that receivers write while they have no fix.
func (g *geography) isBlank(row series.Row) bool {
	return row.Values[0] == 0 && row.Values[1] == 0 && !(num.Hypot(g.origin.Lat, g.origin.Lon) < 1)
}

// anchor makes a row the origin, if there is none yet and the row is a whole fix.
func (g *geography) anchor(row series.Row) {
	lat, lon := row.Values[g.lat], row.Values[g.lon]
	if math.IsNaN(g.origin.Lat) && !math.IsNaN(lat+lon) && !g.isBlank(row) {
		g.origin = gps.Origin{Lat: lat, Lon: lon}
		g.Track.Origin, g.Track.Last = &g.origin, g.origin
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
	lat, lon, last := row.Values[g.lat], row.Values[g.lon], &g.Track.Last
	if g.isBlank(*row) {
		g.Rows.Warn("no fix", "taken as missing: %s is at 0, 0, which receivers write when they have no fix", g.Rows.Where(*row))
		lat, lon = math.NaN(), math.NaN()
	}
	// Each axis depends a little on the other coordinate, so the latest stands in for a missing one.
	if !math.IsNaN(lat) {
		last.Lat = lat
	}
	if !math.IsNaN(lon) {
		last.Lon = lon
	}
	row.Values[0], _ = g.origin.Meters(last.Lat, lon)
	_, row.Values[1] = g.origin.Meters(lat, last.Lon)
	if g.trueLat >= 0 && g.trueLon >= 0 {
		truth := slices.Clone(row.Truth)
		truth[g.trueLon], truth[g.trueLat] = g.origin.Meters(truth[g.trueLat], truth[g.trueLon])
		row.Truth = truth
	}
}

// warnOfDegrees catches degrees under other names, which cv would take for a target at rest.
func warnOfDegrees(s *Series, fixes []models.Fix) {
	if names := s.Rows.Columns(); s.isDefault("obs_sd") && lookLikeDegrees(fixes) {
		s.options.Warn("degrees", "columns %s and %s barely change, so they look like degrees; if so, name them lon and lat, and if not, give -p obs_sd",
			names[0], names[1])
	}
}

// lookLikeDegrees reports whether fixes that are meant as metres are more likely degrees:
// they are in range, and most move, but by under a hundredth.
func lookLikeDegrees(fixes []models.Fix) bool {
	var hops []float64
	for i, f := range fixes {
		if math.Abs(f.X) > 180 || math.Abs(f.Y) > 180 {
			return false
		}
		if before := fixes[max(i-1, 0)]; num.Hypot(f.X-before.X, f.Y-before.Y) > 0 {
			hops = append(hops, num.Hypot(f.X-before.X, f.Y-before.Y))
		}
	}
	slices.Sort(hops)
	return len(hops) >= 4 && hops[len(hops)/2] < 0.01
}

var degrees = []smc.Component{{Name: "lat", Derived: true}, {Name: "lon", Derived: true}}

// Locate appends lat and lon to the summaries of a state, if the rows are in degrees and it starts with their position.
func (s *Series) Locate(state []smc.Summary) []smc.Summary {
	if !s.located {
		return state
	}
	x, y := state[0], state[1]
	for k, c := range degrees {
		at := func(east, north float64) float64 {
			lat, lon := s.geography.origin.Degrees(x.Mean+east, y.Mean+north)
			return [2]float64{lat, lon}[k]
		}
		// So near the mean, the projection is linear. The bands are those of the nearer axis, rescaled.
		mean := at(0, 0)
		east, north := math.Remainder(at(1, 0)-mean, 360)*x.SD, math.Remainder(at(0, 1)-mean, 360)*y.SD
		own, axis, along := smc.Summary{Component: c, Mean: mean, SD: num.Hypot(east, north)}, x, east
		if math.Abs(north) > math.Abs(east) {
			axis, along = y, north
		}
		for _, q := range axis.Quantiles {
			own.Quantiles = append(own.Quantiles, mean+math.Copysign(own.SD, along)*(q-axis.Mean)/cmp.Or(axis.SD, 1))
		}
		if along < 0 {
			slices.Reverse(own.Quantiles) // The levels are symmetric.
		}
		state = append(state, own)
	}
	return state
}
