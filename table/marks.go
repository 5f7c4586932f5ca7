package table

import (
	"bytes"
	"cmp"
	"math"
)

// marks is what a column has shown of its decimal mark. Only a cell such as 1.234 or 1,234
// can be read with either.
type marks struct {
	decimal byte    // 0 until a cell settles it
	typed   bool    // its plain numbers were stored as numbers, and so say nothing of the mark
	assumed bool    // such a cell has been read as a program would write it, with a point
	least   float64 // the smallest such cell, read as a fraction; 0 if there is none
	whole   float64 // the greatest number without any mark
}

// parse reads a number with the mark that is likeliest so far.
func (m *marks) parse(cell []byte) (float64, bool) {
	if m.decimal != ',' {
		if v, ok := parsePlain(cell); ok {
			return v, true
		}
	}
	return parseSpelt(cell, cmp.Or(m.decimal, '.'))
}

// note takes the evidence of a cell that has been read with both marks.
func (m *marks) note(point, comma float64) {
	if size := min(math.Abs(point), math.Abs(comma)); point == comma {
		m.whole = max(m.whole, size)
	} else if m.least == 0 || size < m.least {
		m.least = size
	}
}

// suggestThousands is true of 865 beside 1.792, which as a fraction would be far the smaller.
func (m *marks) suggestThousands() bool { return m.least > 0 && m.whole >= 10*m.least }

// eitherMark reads a cell that both marks can read, in a column that has not shown its own.
func (r *Reader) eitherMark(k int, point, comma float64) (float64, error) {
	m, cell, separator := &r.columns[k].marks, r.cells[k], r.layout.separator
	m.note(point, comma)
	hasComma := point != comma && bytes.IndexByte(cell, ',') >= 0
	switch {
	case point == comma && (!m.assumed || r.options.Version1):
		return point, nil
	case r.options.Version1 && separator == ';' && hasComma:
		return comma, nil
	case r.options.Version1 && (separator == ',' || separator != ';' && !hasComma):
		return point, nil
	case r.options.Live && r.rowHasDecimalComma():
	case hasComma && separator == ',' && m.suggestThousands():
		m.decimal, m.assumed = '.', true
		return point, nil
	case !hasComma && separator != ';' && !m.suggestThousands():
		m.assumed = true
		return point, nil
	}
	if point == comma {
		return math.NaN(), r.marksClash(k)
	}
	return math.NaN(), r.Errorf(k, "%q is %w: for %v give --decimal point, and for %v --decimal comma", cell, ErrAmbiguous, point, comma)
}

// marksClash is the error for a cell that a file would have shown before the mark was assumed.
func (r *Reader) marksClash(k int) error {
	return doubt{r.Errorf(k, "%q puts the decimal mark of the rows above in doubt; give --decimal point or --decimal comma", clip(r.cells[k]))}
}

func (r *Reader) rowHasDecimalComma() bool {
	var votes markVotes
	for k, cell := range r.cells {
		if r.columns[k].Kind != Text && bytes.IndexByte(cell, ',') >= 0 {
			votes.add(cell)
		}
	}
	return votes.comma > 0
}

// markVotes counts the cells that can be read with only one of the decimal marks.
type markVotes struct{ point, comma int }

func (v *markVotes) add(cell []byte) {
	if !bytes.ContainsAny(cell, ".,") {
		return
	}
	_, isPoint := parseSpelt(cell, '.')
	_, isComma := parseSpelt(cell, ',')
	if isPoint && (!isComma || bytes.IndexAny(bytes.TrimLeft(cell, "-("), "$£¥") == 0 && bytes.IndexByte(cell, ',') > 0) {
		v.point++ // $1,234 too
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
