package track

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

var identifierName = regexp.MustCompile(`^(id|name|mmsi|imo|icao(24)?|callsign|(ship|vessel|vehicle|car|taxi|truck|bus|aircraft|flight|drone|` +
	`target|track|trip|device|animal|individual|tag)(id|name|code|no|number|localidentifier)?)$`)

// findIdentifier prefers a column that explains why times repeat or go back. Vehicles that follow
// each other show no such sign, so failing that it goes by the name, unless the values never repeat.
func findIdentifier(t *table.Reader, needs series.Needs, o series.Options) (string, error) {
	heading := findHeading(t)
	if !t.Live() {
		if key, err := series.FindKey(t, needs, o); key != "" && key != heading || err != nil {
			return key, err
		}
	}
	for k, c := range t.Columns() {
		name := table.Fold(c.Name)
		if !identifierName.MatchString(name) || c.Name == heading {
			continue
		}
		cells := slices.DeleteFunc(t.Sample(k), func(cell string) bool { return cell == "" })
		rows := len(cells)
		slices.Sort(cells)
		// A bare id may only number the rows, and a bare name may label a few of them.
		switch vague := name == "id" || name == "name"; {
		case vague && t.Live() && rows == 1:
			return "", fmt.Errorf("%s, column %s is %w: it may name the tracks or only the rows; give --by %[2]s or --by none", t.Name(), c.Name, table.ErrAmbiguous)
		case rows > 0 && (!vague || rows == len(t.Sample(k)) && (rows == 1 || 2*len(slices.Compact(cells)) <= rows)):
			return c.Name, nil
		}
	}
	if heading != "" {
		return "", fmt.Errorf("%s, column %s is %w: it may be a heading or an identifier; give --by none or --by %[2]s", t.Name(), heading, table.ErrAmbiguous)
	}
	return series.None, nil
}

// findHeading returns a column called track if it may be a direction, as receivers and aircraft
// use that word: its numbers are up to 360, and have fractions, or change often and do not count from 1.
func findHeading(t *table.Reader) string {
	k := slices.IndexFunc(t.Columns(), func(c table.Column) bool { return table.Fold(c.Name) == "track" })
	if k < 0 {
		return ""
	}
	cells := slices.DeleteFunc(t.Sample(k), func(cell string) bool { return cell == "" })
	seen, top, changes, whole := map[float64]bool{}, 0.0, 0, true
	for i, cell := range cells {
		v, err := strconv.ParseFloat(cell, 64)
		if err != nil || v > 360 {
			return ""
		} else if i > 0 && cell != cells[i-1] {
			changes++
		}
		seen[v], top, whole = true, max(top, v), whole && v == math.Floor(v)
	}
	if whole && (10*changes <= len(cells) || top <= float64(len(seen))) {
		return ""
	}
	return t.Columns()[k].Name
}
