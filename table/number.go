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

// Float returns cell k as a number, and NaN if it is missing. Infinities pass, and TRUE and
// FALSE are 1 and 0. A number such as -999, far from the rest of its column, is [ErrAmbiguous]
// unless [Options.Missing] settles it.
func (r *Reader) Float(k int) (float64, error) {
	v, err := r.Number(k)
	if err != nil {
		return v, err
	} else if e := &r.columns[k].extent; v > e.low && v < e.high && e.suspects == nil && r.codes.numbers == nil {
		e.count++
		return v, nil
	}
	return r.screen(k, v)
}

// Number is like [Reader.Float] for a column in which no number is a code, such as a time.
func (r *Reader) Number(k int) (float64, error) {
	if r.malformed != nil {
		return math.NaN(), r.Errorf(-1, "%w", r.malformed)
	}
	cell, m := r.cells[k], &r.columns[k].marks
	if v, ok := parsePlain(cell); ok {
		if m.decimal == '.' || m.typed {
			return v, nil
		}
		switch point := bytes.IndexByte(cell, '.'); {
		case point < 0 && m.decimal == 0:
			return r.eitherMark(k, v, v)
		case point < 0:
			return v, nil
		case m.decimal == 0 && point == len(cell)-4 && point <= 3 && cell[0]-'1' < 9 && cell[point+1] <= '9' && cell[point+2] <= '9':
			return r.eitherMark(k, v, math.Round(1000*v)) // A column of these never settles, so it must be quick.
		}
	}
	if r.codes.spells(cell) {
		return math.NaN(), nil
	}
	point, isPoint := parseSpelt(cell, '.')
	comma, isComma := parseSpelt(cell, ',')
	switch {
	case isPoint && isComma && m.decimal == 0:
		return r.eitherMark(k, point, comma)
	case isPoint && m.decimal != ',':
		m.decimal = '.'
		return point, nil
	case isComma && m.assumed:
		return math.NaN(), r.marksClash(k)
	case isComma && m.decimal != '.':
		m.decimal = ','
		return comma, nil
	case isPoint || isComma:
		return math.NaN(), r.Errorf(k, "%q is not a number with %q as the decimal mark; correct it, or see --decimal",
			clip(cell), string(m.decimal))
	case bytes.EqualFold(cell, []byte("true")):
		return 1, nil
	case bytes.EqualFold(cell, []byte("false")):
		return 0, nil
	case cell[len(cell)-1] == '%':
		return math.NaN(), r.Errorf(k, "%q is a percentage, which could mean two numbers; write it without the %% sign", clip(cell))
	}
	return math.NaN(), r.Errorf(k, "%q is not a number; correct it, or if it means a missing value, give it to --missing", clip(cell))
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
