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

// AccuracyNames are those of a column that states the error of each fix, in metres.
func AccuracyNames() []string {
	return []string{"accuracy", "accuracy_m", "horizontal_accuracy", "gps_accuracy", "h_acc", "eph"}
}

// Aliases returns the usual names of the columns that give x and y, in degrees or in metres.
func Aliases() map[string][]string {
	return map[string][]string{
		"x": {"lon", "longitude", "lng", "long", "lon_deg", "longitude_deg", "longitude_degrees", "gps_lon", "gps_longitude", "location-long", "east", "easting"},
		"y": {"lat", "latitude", "lat_deg", "latitude_deg", "latitude_degrees", "gps_lat", "gps_latitude", "location-lat", "north", "northing"},
	}
}
