package table

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
)

// The sample that settles the layout ends at whichever of these comes first.
const (
	sampleLines = 1000
	sampleBytes = 1 << 18
)

// sampled is a line of the sample, cut at one candidate separator.
type sampled struct {
	record
	cells [][]byte
	kinds []Kind
}

// reading is the sample as one separator would have it.
type reading struct {
	layout
	names    []string // nil without a header
	dataLine int      // the first line below the header
	junk     int      // bytes of data that are neither values nor separators
	values   bool     // some row holds a number or a date
	rows     []sampled
	unnamed  int // a line that shows that the header lacks a name, or 0
}

// settle reads the sample and works out the layout and the columns.
func (r *Reader) settle() error {
	if err := r.readSample(); err != nil {
		return err
	}
	content := r.content()
	if len(content) == 0 {
		return r.noRows()
	}
	var names []string
	var err error
	if looksLikeJSON(content[0].text) && r.options.Separator == 0 {
		names, err = r.settleJSON(content)
	} else {
		names, err = r.settleDelimited(content)
	}
	if err != nil {
		return err
	}
	if len(names) > maxColumns {
		return fmt.Errorf("%s has more columns than the limit of 10,000; each observation needs a row of its own", r.name)
	}
	if len(r.content()) == 0 {
		return r.noRows()
	}
	r.describeColumns(names)
	return nil
}

func (r *Reader) noRows() error {
	switch {
	case r.lines.held:
		return fmt.Errorf("%s has no finished rows: its last line has no line end", r.name)
	case r.lines.count == 0:
		return fmt.Errorf("%s is empty", r.name)
	}
	return fmt.Errorf("%s has no rows of data", r.name)
}

func (r *Reader) readSample() error {
	const leastLines = 4 // so that very long lines still give a header and a row
	for size, kept := 0, 0; kept < sampleLines && (size < sampleBytes || kept < leastLines); {
		rec, err := r.lines.next(true)
		if err == io.EOF {
			return nil
		} else if err != nil {
			return readError(r.name, err)
		}
		text := trim(rec.text)
		switch {
		case bytes.IndexByte(text, 0) >= 0 && kept < leastLines:
			return fmt.Errorf("%s, line %d has a NUL byte, so it is not text or a format that can be read; save it as CSV in UTF-8", r.name, rec.line)
		case rec.line < r.options.Header:
			continue
		case kept == 0 && len(text) == len("sep=,") && bytes.HasPrefix(text, []byte("sep=")):
			r.options.Separator = cmp.Or(r.options.Separator, text[4])
			continue
		}
		ignored := len(text) == 0 || isComment(text)
		if n := len(r.pending); ignored && kept == 0 && n > 0 && r.options.Header <= 0 {
			if len(text) == 0 {
				continue
			}
			r.pending = r.pending[:0] // Of a long preamble only the last comment can matter.
		}
		r.pending = append(r.pending, rec.clone())
		if ignored && kept == 0 {
			continue
		}
		kept, size = kept+1, size+len(text)
		if r.options.Live && !ignored && r.hasFirstRow() {
			return nil
		}
	}
	return nil
}

// hasFirstRow tells whether a live sample has reached a row of data, and not just a title.
func (r *Reader) hasFirstRow() bool {
	content := r.content()
	if len(content) == 0 {
		return false
	}
	if looksLikeJSON(content[0].text) {
		return true
	}
	const most = 8 // lines that a header and its trimmings can take
	best := r.bestReading(content[max(0, len(content)-most):])
	if len(best.rows) == 0 {
		return false
	}
	last := best.rows[len(best.rows)-1]
	return best.values && (best.named || !slices.Contains(last.kinds, Text) || len(best.rows) > 1 && best.junk < len(last.text))
}

// content returns the pending lines that are neither empty nor comments.
func (r *Reader) content() []record {
	var content, commented []record
	for _, rec := range r.pending {
		switch text := trim(rec.text); {
		case isEmptyRow(text):
		case !isComment(text) || rec.line == r.options.Header:
			content = append(content, rec)
		case len(content) > 0 && len(text) > 1 && isDigit(text[1]):
			commented = append(commented, rec)
		}
	}
	if len(commented) > len(content) { // They are rows labelled #1, #2 and so on.
		content = append(content, commented...)
		slices.SortFunc(content, func(a, b record) int { return a.line - b.line })
	}
	return content
}

func (r *Reader) settleDelimited(content []record) ([]string, error) {
	best := r.bestReading(content)
	if best.separator == oneColumn && r.options.Decimal == 0 && countsUpward(best.rows) {
		return nil, fmt.Errorf("%s, line %d: %q is %w: for one number give --decimal comma, and for two columns --separator comma",
			r.name, best.rows[0].line, clip(best.rows[0].text), ErrAmbiguous)
	}
	if !best.named && r.options.Header == 0 {
		best.names = commentedHeader(r.pending, best)
		best.named = best.names != nil
	}
	if !best.named {
		best.names = make([]string, best.width)
	}
	if r.layout = best.layout; best.unnamed > 0 {
		return nil, r.lacksName(best.unnamed)
	}
	r.pending = slices.DeleteFunc(r.pending, func(rec record) bool { return rec.line < best.dataLine })
	return best.names, nil
}

// countsUpward spots "1871,1120" under a title, which is two columns and no decimal comma.
func countsUpward(rows []sampled) bool {
	previous := 0
	for i, row := range rows {
		before, _, found := bytes.Cut(row.text, []byte(","))
		n, err := strconv.Atoi(string(before))
		if !found || err != nil || i > 0 && n != previous+1 {
			return false
		}
		previous = n
	}
	return len(rows) > 3
}

// bestReading tries each separator. One that finds values beats one that does not, then
// one that finds a header, and then the one that leaves less unexplained.
func (r *Reader) bestReading(content []record) reading {
	if r.options.Separator != 0 {
		return r.read(content, r.options.Separator)
	}
	var best reading
	for _, separator := range []byte{'\t', ';', '|', ',', blanks, oneColumn} {
		present := func(rec record) bool { return bytes.IndexByte(rec.text, separator) >= 0 }
		if separator != oneColumn && !slices.ContainsFunc(content, present) {
			continue
		}
		next := r.read(content, separator)
		if separator != oneColumn && next.width < 2 {
			continue
		}
		if best.separator == 0 || next.beats(best) {
			best = next
		}
	}
	return best
}

func (a reading) beats(b reading) bool {
	weak := a.separator == blanks || a.separator == oneColumn
	switch {
	case a.values != b.values:
		return a.values
	case a.named != b.named && (a.junk <= b.junk || b.named):
		return a.named
	case weak && b.named && b.separator != blanks:
		return false // Text cells hold spaces far more often than headers hold commas.
	}
	return a.junk < b.junk
}

// read cuts the sample at one separator and finds its width, header and data.
func (r *Reader) read(content []record, separator byte) reading {
	t := reading{layout: layout{separator: separator, strays: r.options.Quotes == StrayQuotes}}
	rows := make([]sampled, len(content))
	votes := map[int]int{}
	valued := 0
	for i, rec := range content {
		row := &rows[i]
		row.record = rec
		row.cells, _ = split(nil, rec.text, separator)
		row.classify(&r.codes)
		if row.hasValue() {
			valued++
			votes[len(row.cells)] += len(content) // Titles and headers only break ties.
		}
		votes[len(row.cells)]++
	}
	for width, n := range votes {
		if best := votes[t.width]; n > best || n == best && width > t.width {
			t.width = width
		}
	}
	// A title such as "Report 2024" does not make a table of numbers.
	t.values = valued > 0 && (len(rows) < 4 || slices.ContainsFunc(rows[len(rows)/4:], sampled.hasValue) || separator != blanks)
	if separator == blanks {
		t.spans = alignment(slices.DeleteFunc(slices.Clone(rows), func(row sampled) bool { return !row.hasValue() }), t.width)
		for i := range rows {
			if row := &rows[i]; t.spans != nil && len(row.cells) != t.width {
				if placed := place(row.text, t.spans); placed != nil {
					row.cells = placed
					row.classify(&r.codes)
				}
			}
		}
	}
	t.findHeader(rows, r.options)
	for _, row := range t.rows {
		for k, cell := range row.cells {
			if row.kinds[k] == Text {
				t.junk += len(cell)
			}
		}
	}
	return t
}

func (row *sampled) classify(missing *codes) {
	row.kinds = make([]Kind, len(row.cells))
	for k, cell := range row.cells {
		row.kinds[k] = missing.kindOf(cell)
	}
}

func (row sampled) hasValue() bool {
	return slices.Contains(row.kinds, Number) || slices.Contains(row.kinds, Date)
}
