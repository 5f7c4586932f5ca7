package gps

import (
	"regexp"
	"strconv"
	"strings"
)

// RangeError is the sd, in metres, of each coordinate of an ordinary receiver's fix at an HDOP of 1.
const RangeError = 3

var spelt = regexp.MustCompile(`^([NSEW+-]?)\s*(\d+(?:[.,]\d+)?)(?:\s*[°º]|(?:\s*[°º:]\s*|\s+)(\d+(?:[.,]\d+)?)(?:\s*['′’]|(?:\s*['′’:]\s*|\s+)(\d+(?:[.,]\d+)?)\s*(?:["″”]|'')?)?)?\s*([NSEW]?)$`)

// ParseDegrees reads a cell such as 46.47N, W 1.09° or 46°28'12"N from a column of latitudes or
// longitudes. It reports false if the column is neither, or the letter is of the other kind.
func ParseDegrees(column, cell string) (float64, bool) {
	letters := "EW"
	if IsLatitude(column) {
		letters = "NS"
	} else if !IsLongitude(column) {
		return 0, false
	}
	m := spelt.FindStringSubmatch(strings.ToUpper(cell))
	if m == nil || m[1]+m[5] == "" && !strings.ContainsAny(cell, "°º") {
		return 0, false
	}
	var degrees float64
	for i, per := range []float64{1, 60, 3600} {
		part, _ := strconv.ParseFloat(strings.Replace(m[2+i], ",", ".", 1), 64) // An absent part is 0.
		if degrees += part / per; i > 0 && (part >= 60 || m[2+i] != "" && strings.ContainsAny(m[1+i], ".,")) {
			return 0, false
		}
	}
	switch m[1] + m[5] {
	case "", "+", letters[:1]:
		return degrees, true
	case "-", letters[1:]:
		return -degrees, true
	}
	return 0, false
}
