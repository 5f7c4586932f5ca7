// Package words puts numbers and names into messages.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize"
)

// Short rounds to four significant digits, but keeps all of a whole part that is readable.
func Short(v float64) string {
	if size := math.Abs(v); size >= 1000 && size < 1e12 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

// Count groups the thousands.
func Count(n int) string { return humanize.Comma(int64(n)) }

// Plural counts something whose plural ends in s.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// List joins names, and counts those past the first dozen.
func List(names []string) string {
	const most = 12
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// Nearest returns the known name that a misspelt one is nearest to, or
// "" if none is near. Ties go to the first.
func Nearest(name string, known []string) string {
	const longest = 64 // the distance takes quadratic time
	length := utf8.RuneCountInString(name)
	if length > longest {
		return ""
	}
	// Half a point for a swap of letters, which is two edits but one slip.
	best, nearest := float64(min(1+length/4, length-1))+0.75, ""
	for _, candidate := range known {
		if candidate == name || len(candidate) > 4*longest {
			continue
		}
		a, b := strings.ToLower(name), strings.ToLower(candidate)
		distance := float64(levenshtein.ComputeDistance(a, b))
		if distance == 2 && len(a) == len(b) && len(a) > 2 && strings.Trim(a, b) == "" && strings.Trim(b, a) == "" {
			distance = 0.5
		}
		if distance < best {
			best, nearest = distance, candidate
		}
	}
	return nearest
}

// Suggest returns `; did you mean "x"?` for the [Nearest] name, or "" if there is none.
func Suggest(name string, known []string) string {
	if nearest := Nearest(name, known); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}
