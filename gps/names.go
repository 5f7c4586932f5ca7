package gps

import (
	"regexp"
)

// A short name must be a word of its own, since "lateral" and "along" are lengths.
var (
	latitude  = regexp.MustCompile(`(?i:latitude)|(?i:(^|[^a-z]|gps)lat($|[^a-z]|deg))|[a-z]Lat($|[^a-z])`)
	longitude = regexp.MustCompile(`(?i:longitude)|(?i:(^|[^a-z]|gps)(lon|long|lng)($|[^a-z]|deg))|[a-z](Lon|Long|Lng)($|[^a-z])`)
)

// IsLatitude reports whether a column's name says that it holds latitudes.
func IsLatitude(name string) bool { return latitude.MatchString(name) }

// IsLongitude reports whether a column's name says that it holds longitudes.
func IsLongitude(name string) bool { return longitude.MatchString(name) }
