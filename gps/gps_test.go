package gps

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestProjectionKeepsDistanceAndDirection(t *testing.T) {
	const arc = 111_195.08 // one degree of a great circle
	for _, c := range []struct {
		origin, place Origin
		x, y          float64
	}{
		{Origin{0, 0}, Origin{0, 1}, arc, 0},
		{Origin{-33, 151}, Origin{-35, 151}, 0, -2 * arc},
		{Origin{0, 179.5}, Origin{0, -179.5}, arc, 0},
		{Origin{89, 10}, Origin{89, -170}, 0, 2 * arc},
		{Origin{60, 5}, Origin{60, 5.001}, arc / 2000, 0},
		{Origin{45, 14}, Origin{45, 14}, 0, 0},
	} {
		x, y := c.origin.Meters(c.place.Lat, c.place.Lon)
		assert.InDelta(t, c.x, x, 0.01)
		assert.InDelta(t, c.y, y, 0.01)
		lat, lon := c.origin.Degrees(x, y)
		assert.InDelta(t, c.place.Lat, lat, 1e-11)
		assert.InDelta(t, 0, math.Remainder(lon-c.place.Lon, 360), 1e-9)
	}
}

func ExampleOrigin() {
	x, y := Origin{Lat: 60, Lon: 5}.Meters(60.001, 5.001)
	fmt.Printf("%.1f m east, %.1f m north\n", x, y)
	// Output: 55.6 m east, 111.2 m north
}

func TestNamesOfDegrees(t *testing.T) {
	for _, name := range []string{"lat", "LATITUDE", "Lat (°)", "gps_lat", "GPSLat", "startLat", "position.lat", "latDeg"} {
		assert.True(t, IsLatitude(name), name)
	}
	for _, name := range []string{"lon", "Longitude", "lng", "location-long", "startLng"} {
		assert.True(t, IsLongitude(name), name)
	}
	for _, name := range []string{"x", "lateral", "along", "flat", "longitudinal", "carLateral"} {
		assert.False(t, IsLatitude(name) || IsLongitude(name), name)
	}
}

func TestSpeltDegrees(t *testing.T) {
	for cell, want := range map[string]float64{"46.47N": 46.47, "s 46,5": -46.5, `46°28'12"N`: 46.47, "46 28.2 S": -46.47, "-46.47°": -46.47} {
		got, ok := ParseDegrees("Latitude_degrees", cell)
		assert.True(t, ok, cell)
		assert.InDelta(t, want, got, 1e-12, cell)
	}
	for _, cell := range []string{"46.47E", "-46.47S", "46 61 N", "46.5 30 N", "46 28", "N"} {
		_, ok := ParseDegrees("lat", cell)
		assert.False(t, ok, cell)
	}
	_, ok := ParseDegrees("force", "46.47N")
	assert.False(t, ok)
}
