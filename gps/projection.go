// Package gps turns degrees of latitude and longitude into metres, and back.
package gps

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

const (
	earthRadius = 6_371_008.8 // mean, in metres
	degree      = math.Pi / 180
)

// An Origin is the centre, in degrees, of an azimuthal equidistant projection of the
// sphere. Lengths near it are within 0.6% of those on the ellipsoid, and sideways ones
// stretch by another 0.4% at 1,000 km. It holds at the poles and across the date line.
type Origin struct {
	Lat float64 `json:"lat"`
	Lon float64 `json:"lon"`
}

// sincos has the same bits on every processor, which math.Sincos has not.
func sincos(x float64) (sin, cos float64) { return kernel.SineOf(x, 0), kernel.SineOf(x, 1) }

// Meters returns how far east and north of the origin a place is.
func (o Origin) Meters(lat, lon float64) (x, y float64) {
	sinLat, cosLat := sincos(lat * degree)
	sin0, cos0 := sincos(o.Lat * degree)
	sinLon, cosLon := sincos((lon - o.Lon) * degree)
	east := cosLat * sinLon
	north := kernel.SineOf((lat-o.Lat)*degree, 0) + float64(sin0*cosLat*(1-cosLon))
	up := float64(sin0*sinLat) + float64(cos0*cosLat*cosLon)
	across := num.Hypot(east, north)
	if across == 0 {
		return 0, earthRadius * kernel.Atan2Of(0, up)
	}
	scale := earthRadius * kernel.Atan2Of(across, up) / across
	return scale * east, scale * north
}

// Degrees is the inverse of Meters. The longitude is within 180° of the origin's, so a track
// over the date line has no jump.
func (o Origin) Degrees(x, y float64) (lat, lon float64) {
	distance := num.Hypot(x, y)
	if distance == 0 {
		return o.Lat, o.Lon
	}
	across, up := sincos(distance / earthRadius)
	east, north := across*x/distance, across*y/distance
	sin0, cos0 := sincos(o.Lat * degree)
	outward, polar := float64(up*cos0)-float64(north*sin0), float64(up*sin0)+float64(north*cos0)
	return kernel.Atan2Of(polar, num.Hypot(east, outward)) / degree, o.Lon + kernel.Atan2Of(east, outward)/degree
}
