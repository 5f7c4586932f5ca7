package table

import "bytes"

// span is a range of bytes in a line.
type span struct{ from, to int }

// blankSeparated finds the cells of a line that blanks separate. A quoted phrase is one cell,
// and so is a date with its time of day.
func blankSeparated(line []byte) []span {
	var spans []span
	for at := 0; at < len(line) && len(spans) <= maxColumns; {
		if line[at] == ' ' || line[at] == '\t' {
			at++
			continue
		}
		s := span{at, at}
		if line[at] == '"' {
			at += closingQuote(line[at+1:]) + 1
		}
		for at < len(line) && line[at] != ' ' && line[at] != '\t' {
			at++
		}
		s.to = at
		if n := len(spans) - 1; n >= 0 && spans[n].to+1 == s.from && continuesDate(line, spans[n], s) {
			spans[n].to = s.to
		} else {
			spans = append(spans, s)
		}
	}
	return spans
}

func continuesDate(line []byte, before, word span) bool {
	text := line[word.from:word.to]
	return (bytes.IndexByte(text, ':') > 0 || text[len(text)-1] == 'M') && isDate(line[before.from:word.to])
}

// alignment returns the range that each column covers in the complete rows, or nil
// unless the columns stand in line, padded, one beside the other.
func alignment(rows []sampled, width int) []span {
	var spans []span
	padded := false
	for _, row := range rows {
		found := blankSeparated(row.text)
		padded = padded || bytes.Contains(row.text, []byte("  "))
		if len(found) != width {
			continue
		}
		if spans == nil {
			spans = found
		}
		for k, s := range found {
			spans[k] = span{min(spans[k].from, s.from), max(spans[k].to, s.to)}
		}
	}
	for k := 1; k < len(spans); k++ {
		if spans[k].from <= spans[k-1].to {
			return nil
		}
	}
	if !padded {
		return nil
	}
	return spans
}

// place gives each word to the column that it stands over, which is how a row with
// blank cells and a name like "Adj Close" are read. It returns nil if two words far
// apart fall in one column.
func place(line []byte, spans []span) [][]byte {
	found := make([]span, len(spans))
	k := 0
	for _, w := range blankSeparated(line) {
		overlap := func(s span) int { return min(s.to, w.to) - max(s.from, w.from) }
		for k+1 < len(spans) && overlap(spans[k+1]) > overlap(spans[k]) {
			k++
		}
		switch {
		case found[k].to == 0:
			found[k] = w
		case found[k].to+1 == w.from:
			found[k].to = w.to
		default:
			return nil
		}
	}
	cells := make([][]byte, len(spans))
	for k, s := range found {
		cells[k] = unquote(line[s.from:s.to])
	}
	return cells
}
