// Package gps turns degrees of latitude and longitude into metres, and back.
package gps

import "math"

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

// Meters returns how far east and north of the origin a place is.
func (o Origin) Meters(lat, lon float64) (x, y float64) {
	sinLat, cosLat := math.Sincos(lat * degree)
	sin0, cos0 := math.Sincos(o.Lat * degree)
	sinLon, cosLon := math.Sincos((lon - o.Lon) * degree)
	east := cosLat * sinLon
	north := math.Sin((lat-o.Lat)*degree) + sin0*cosLat*(1-cosLon)
	up := sin0*sinLat + cos0*cosLat*cosLon
	across := math.Hypot(east, north)
	if across == 0 {
		return 0, earthRadius * math.Atan2(0, up)
	}
	scale := earthRadius * math.Atan2(across, up) / across
	return scale * east, scale * north
}

// Degrees is the inverse of Meters. The longitude is within 180° of the origin's, so a track
// over the date line has no jump.
func (o Origin) Degrees(x, y float64) (lat, lon float64) {
	distance := math.Hypot(x, y)
	if distance == 0 {
		return o.Lat, o.Lon
	}
	across, up := math.Sincos(distance / earthRadius)
	east, north := across*x/distance, across*y/distance
	sin0, cos0 := math.Sincos(o.Lat * degree)
	outward, polar := up*cos0-north*sin0, up*sin0+north*cos0
	return math.Atan2(polar, math.Hypot(east, outward)) / degree, o.Lon + math.Atan2(east, outward)/degree
}
