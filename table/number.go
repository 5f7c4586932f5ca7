package table

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

const digits = "0123456789"

func isDigit(c byte) bool { return c-'0' < 10 }

func isMissing(cell []byte) bool {
	if len(cell) == 0 {
		return true
	}
	if len(cell) > 4 || isDigit(cell[len(cell)-1]) {
		return false
	}
	for _, spelling := range [...]string{"NA", "NaN", "-NaN", "null", "N/A", "#N/A", "None", "<NA>", "NaT", `\N`, "."} {
		if strings.EqualFold(string(cell), spelling) {
			return true
		}
	}
	return false
}

// Float returns cell k as a number, and NaN if it is missing. Infinities pass, and
// TRUE and FALSE are 1 and 0.
func (r *Reader) Float(k int) (float64, error) {
	if r.malformed != nil {
		return math.NaN(), r.Errorf(-1, "%w", r.malformed)
	}
	cell, c := r.cells[k], &r.columns[k]
	if c.decimal == '.' || bytes.IndexByte(cell, '.') < 0 {
		if v, ok := parsePlain(cell); ok {
			return v, nil
		}
	}
	if isMissing(cell) {
		return math.NaN(), nil
	}
	point, isPoint := parseSpelt(cell, '.')
	comma, isComma := parseSpelt(cell, ',')
	switch {
	case isPoint && isComma && point == comma:
		return point, nil
	case c.decimal != 0:
	case isPoint && isComma:
		if c.decimal = r.usualMark(cell); c.decimal == 0 {
			return math.NaN(), r.Errorf(k, "%q is %w: for %v give --decimal point, and for %v --decimal comma",
				cell, ErrAmbiguous, point, comma)
		}
	case isPoint:
		c.decimal = '.'
	case isComma:
		c.decimal = ','
	}
	switch {
	case isPoint && c.decimal == '.':
		return point, nil
	case isComma && c.decimal == ',':
		return comma, nil
	case isPoint || isComma:
		return math.NaN(), r.Errorf(k, "%q is not a number with %q as the decimal mark; correct it, or see --decimal",
			clip(cell), string(c.decimal))
	case bytes.EqualFold(cell, []byte("true")):
		return 1, nil
	case bytes.EqualFold(cell, []byte("false")):
		return 0, nil
	case cell[len(cell)-1] == '%':
		return math.NaN(), r.Errorf(k, "%q is a percentage, which could mean two numbers; write it without the %% sign", clip(cell))
	}
	return math.NaN(), r.Errorf(k, "%q is not a number; correct it, or leave the cell empty if it is missing", clip(cell))
}

// usualMark settles "1.234" or "1,234" by the separator, where that is a safe guide.
func (r *Reader) usualMark(cell []byte) byte {
	hasComma := bytes.IndexByte(cell, ',') >= 0
	switch semicolons := r.layout.separator == ';'; {
	case semicolons && hasComma:
		return ','
	case r.layout.separator == ',', !semicolons && !hasComma:
		return '.'
	}
	return 0
}

// parsePlain reads a number as programs write it.
func parsePlain(cell []byte) (float64, bool) {
	for _, c := range cell {
		if !isDigit(c) && c != '.' && c != '-' && c != '+' && c|0x20 != 'e' {
			return 0, false // This spares ParseFloat's allocated error, and its hexadecimal.
		}
	}
	if len(cell) == 0 {
		return 0, false
	}
	v, err := strconv.ParseFloat(string(cell), 64)
	return v, err == nil
}

// parseSpelt reads a number as people and spreadsheets write it: with this decimal mark,
// grouped thousands, a currency sign, or another way of showing that it is negative.
func parseSpelt(cell []byte, mark byte) (float64, bool) {
	const longest = 400 // 1e308 written out in full fits
	if len(cell) > longest {
		return 0, false
	}
	text := string(cell)
	if strings.ContainsFunc(text, func(c rune) bool { return c > '~' }) {
		text = typography.Replace(width.Narrow.String(text))
	}
	sign := ""
	switch n := len(text); {
	case n > 2 && text[0] == '(' && text[n-1] == ')':
		sign, text = "-", text[1:n-1]
	case n > 1 && text[n-1] == '-':
		sign, text = "-", text[:n-1]
	case n > 1 && (text[0] == '-' || text[0] == '+'):
		sign, text = text[:1], text[1:]
	}
	if text = strings.Trim(text, "$€£¥ "); text == "" {
		return 0, false
	}
	if strings.EqualFold(text, "inf") || strings.EqualFold(text, "infinity") {
		v, err := strconv.ParseFloat(sign+text, 64)
		return v, err == nil
	}
	whole, fraction, hasMark := strings.Cut(text, string(mark))
	if strings.Contains(fraction, "D+") || strings.Contains(fraction, "D-") {
		fraction = strings.Replace(fraction, "D", "e", 1) // Fortran's exponent
	}
	whole, ok := ungroup(whole)
	if hasMark {
		whole += "." + fraction
	}
	if !ok {
		return 0, false
	}
	return parsePlain([]byte(sign + whole))
}

var typography = strings.NewReplacer("\u2212", "-", "\u2013", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", "'", "∞", "inf")

// ungroup removes the marks between thousands, if they stand where such marks do.
func ungroup(whole string) (string, bool) {
	i := strings.IndexAny(whole, ",.' ")
	if i < 0 {
		return whole, true
	}
	groups := strings.Split(whole, whole[i:i+1])
	if i == 0 || i > 3 || !isDigit(whole[0]) || whole[0] == '0' {
		return "", false
	}
	for _, group := range groups[1:] {
		if len(group) != 3 || strings.Trim(group, digits) != "" {
			return "", false
		}
	}
	return strings.Join(groups, ""), true
}

func isNumber(cell []byte) bool {
	if _, ok := parsePlain(cell); ok {
		return true
	}
	if _, ok := parseSpelt(cell, '.'); ok {
		return true
	}
	if _, ok := parseSpelt(cell, ','); ok {
		return true
	}
	// These are refused when read, with their line, which says more than "no number column".
	_, err := strconv.ParseFloat(strings.TrimSuffix(string(cell), "%"), 64)
	return errors.Is(err, strconv.ErrRange) || err == nil && cell[len(cell)-1] == '%'
}

// markVotes counts the cells that can be read with only one of the decimal marks.
type markVotes struct{ point, comma int }

func (v *markVotes) add(cell []byte) {
	if !bytes.ContainsAny(cell, ".,") {
		return
	}
	_, isPoint := parseSpelt(cell, '.')
	_, isComma := parseSpelt(cell, ',')
	if isPoint && !isComma {
		v.point++
	} else if isComma && !isPoint {
		v.comma++
	}
}

func (v markVotes) winner() byte {
	switch {
	case v.comma > v.point:
		return ','
	case v.point > 0:
		return '.'
	}
	return 0
}
