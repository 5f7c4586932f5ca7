package series

import (
	"cmp"
	"io"
	"math"
)

// entry is one line of the table, parsed but not yet related to the line before.
type entry struct {
	line          int
	label         string
	at            Instant
	timed         bool // at was read
	values, truth []float64
	err           error
	remark        error // worth a warning, and no more
}

// fill reads until n entries are ahead, and reports whether it got so many.
func (r *Reader) fill(n int) bool {
	for len(r.ahead) < n && r.ended == nil {
		if !r.table.Next() {
			r.ended = cmp.Or(r.table.Err(), io.EOF)
			break
		}
		e := r.parse()
		if gap := r.table.Gap(); !r.HasTime() && r.read > 0 {
			// Without times, only its place says that a row of empty cells is a step.
			for i := range gap.Bare {
				r.ahead = append(r.ahead, r.emptyEntry(e.line-gap.Bare+i))
			}
			if gap.Blank > 0 && len(r.table.Columns()) == 1 {
				e.remark = r.errorf(e.line-1, "passed over an empty line; write NA there if it is a missing value")
			}
		}
		r.ahead = append(r.ahead, e)
		r.read++
	}
	return len(r.ahead) >= n
}

func (r *Reader) emptyEntry(line int) entry {
	values := make([]float64, len(r.columns)+len(r.truths))
	for k := range values {
		values[k] = math.NaN()
	}
	e := entry{line: line, values: values[:len(r.columns):len(r.columns)], truth: values[len(r.columns):]}
	if len(r.needs.Inputs) > 0 {
		e.err = r.errorf(line, "the row is empty, but %s needs its inputs in every row", r.needs.Model)
	}
	return e
}

func (r *Reader) parse() entry {
	t := r.table
	e := r.emptyEntry(t.Line())
	e.err = nil
	if r.HasTime() {
		e.label, e.at, e.err = r.clock.read(t)
		e.timed = e.err == nil && r.clock.kind != labels
	}
	for i, k := range r.columns {
		v, err := t.Float(k)
		switch {
		case err != nil:
		case math.IsInf(v, 0):
			err = t.Errorf(k, "the value is infinite; correct it, or leave the cell empty if it is missing")
		case math.IsNaN(v) && i >= len(r.needs.Observed):
			err = t.Errorf(k, "the input is missing, and %s needs it in every row", r.needs.Model)
		default:
			e.values[i] = v
		}
		e.err = cmp.Or(e.err, err)
	}
	for i, k := range r.truths {
		if v, err := t.Float(k); err != nil && e.err == nil {
			e.remark = err
		} else if !math.IsInf(v, 0) {
			e.truth[i] = v
		}
	}
	return e
}
