package table

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
)

// record is one line, or several where a quoted cell holds line ends.
type record struct {
	text []byte
	line int
}

func (rec record) clone() record { return record{bytes.Clone(rec.text), rec.line} }

// lines cuts text at LF, CR or CRLF. It returns a line as soon as its end arrives.
type lines struct {
	in      io.Reader
	growing bool
	quotes  Quotes
	ctx     context.Context // may be nil

	buffer  []byte // buffer[start:] is read and not yet returned
	start   int
	afterCR bool
	count   int
	held    bool // the unfinished last line was left out
	err     error

	raw, decoded *counter
	compressed   bool
	size         int64 // of the file, or 0
}

type counter struct {
	io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}

const chunk = 1 << 16

// progress is the share of the file before the last unread bytes that were returned.
func (l *lines) progress(unread int) float64 {
	switch {
	case l.size == 0:
		return 0
	case l.compressed:
		return min(1, float64(l.raw.n)/float64(l.size))
	}
	taken := l.decoded.n - int64(len(l.buffer)-l.start+unread)
	return max(0, min(1, float64(taken)/float64(l.size)))
}

// next returns a record that is valid until the following call, or io.EOF.
func (l *lines) next(multiline bool) (record, error) {
	if l.afterCR && (l.start < len(l.buffer) || l.fill()) && l.buffer[l.start] == '\n' {
		l.start++
	}
	l.afterCR = false
	end, err := l.lineEnd(0)
	if err != nil {
		return record{}, err
	}
	extra := 0
	if multiline && l.quotes != StrayQuotes && opensQuote(l.buffer[l.start:l.start+end]) {
		if end, extra, err = l.closeQuote(end); err != nil {
			return record{}, err
		}
	}
	rec := record{l.buffer[l.start : l.start+end], l.count + 1}
	l.count += 1 + extra
	l.start += end
	if l.start < len(l.buffer) {
		l.afterCR = l.buffer[l.start] == '\r'
		l.start++
	}
	return rec, nil
}

// lineEnd finds the first line end at or after from. Both count from l.start.
func (l *lines) lineEnd(from int) (int, error) {
	for at := from; ; {
		rest := l.buffer[l.start+at:]
		// Looking in a short window keeps a file with only CRs from being searched quadratically.
		window := rest[:min(len(rest), 256)]
		i := bytes.IndexByte(window, '\n')
		if i >= 0 {
			window = window[:i]
		}
		if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
			i, window = cr, window[:cr]
		}
		at += len(window)
		switch {
		case at > maxLineBytes:
			return 0, fmt.Errorf("line %d is longer than the limit of 1 MiB; is this a table?", l.count+1)
		case i >= 0:
			return at, nil
		case len(window) < len(rest) || l.fill():
		case l.err != io.EOF || at == from:
			return 0, l.err
		case l.growing:
			l.held = true
			return 0, io.EOF
		default:
			return at, nil
		}
	}
}

func (l *lines) fill() bool {
	if l.err == nil && l.ctx != nil {
		l.err = l.ctx.Err()
	}
	if l.err != nil {
		return false
	}
	if l.start > 0 {
		l.buffer = l.buffer[:copy(l.buffer, l.buffer[l.start:])]
		l.start = 0
	}
	if len(l.buffer) == cap(l.buffer) {
		l.buffer = append(make([]byte, 0, 2*cap(l.buffer)), l.buffer...)
	}
	n, err := io.ReadAtLeast(l.in, l.buffer[len(l.buffer):cap(l.buffer)], 1)
	l.buffer, l.err = l.buffer[:len(l.buffer)+n], err
	return n > 0
}

// closeQuote extends a line that ends inside a quoted cell to the line that closes it.
// A quote that nothing closes soon, or that would swallow rows, is a stray, and its line stands alone.
func (l *lines) closeQuote(firstEnd int) (end, extraLines int, err error) {
	const mostLines = 200
	end = firstEnd
	rows := newRowPattern(l.buffer[l.start : l.start+end])
	for extraLines < mostLines && l.start+end < len(l.buffer) {
		from := end + 1
		afterCR := l.buffer[l.start+end] == '\r'
		if end, err = l.lineEnd(from); err == io.EOF && l.growing {
			l.held = true
			return 0, 0, err
		} else if err != nil {
			break
		}
		if afterCR && end == from && l.buffer[l.start+end] == '\n' {
			continue
		}
		extraLines++
		line := l.buffer[l.start+from : l.start+end]
		if l.quotes != MultilineQuotes && rows.isMetBy(line) {
			break
		}
		closing := closingQuote(line)
		if closing < 0 {
			continue
		}
		rest := line[closing+1:]
		if len(rest) > 0 && !isBoundary(rest[0]) {
			break
		}
		if !opensQuote(rest) {
			return end, extraLines, nil
		}
	}
	return firstEnd, 0, nil
}

// A rowPattern is the cells of a line with an open quote, were the quote an ordinary character.
type rowPattern struct {
	separator byte
	kinds     []Kind
	met       int // lines with as many cells, where there are no values to go by
}

func newRowPattern(line []byte) (p rowPattern) {
	at := bytes.LastIndexByte(line, '"')
	line = slices.Concat(line[:at], line[at+1:])
	for _, separator := range []byte{'\t', ';', '|', ','} {
		if cells, _ := split(nil, line, separator); len(cells) > max(1, len(p.kinds)) {
			row := sampled{cells: cells}
			row.classify(new(codes))
			p.separator, p.kinds = separator, row.kinds
		}
	}
	return p
}

// isMetBy tells whether a line is another such row, and not the rest of a cell.
func (p *rowPattern) isMetBy(line []byte) bool {
	const enough = 3
	if p.kinds == nil {
		return false
	}
	cells, _ := split(nil, line, p.separator)
	if len(cells) != len(p.kinds) {
		return false
	}
	values := 0
	for k, kind := range p.kinds {
		if kind != Number && kind != Date {
			continue
		}
		switch kindOf(cells[k]) {
		case Text:
			return false
		case kind:
			values++
		}
	}
	p.met++
	return values > 0 || p.met == enough
}

func isBoundary(c byte) bool { return c == ',' || c == ';' || c == '\t' || c == '|' || c == ' ' }

// opensQuote reports whether line ends inside a quoted cell.
func opensQuote(line []byte) bool {
	for at := 0; ; {
		i := bytes.IndexByte(line[at:], '"')
		if i < 0 {
			return false
		}
		i += at
		at = i + 1
		if i > 0 && !isBoundary(line[i-1]) {
			continue // A quote inside a cell, as in 5", is an ordinary character.
		}
		closing := closingQuote(line[at:])
		if closing < 0 {
			return !isComment(trim(line))
		}
		at += closing + 1
	}
}

// closingQuote finds the first quote that is not doubled, or returns -1.
func closingQuote(text []byte) int {
	for at := 0; ; at += 2 {
		i := bytes.IndexByte(text[at:], '"')
		if i < 0 {
			return -1
		}
		if at += i; at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
}
