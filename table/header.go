package table

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// findHeader divides the sample into what stands above the data and the data itself.
func (t *reading) findHeader(rows []sampled, o Options) {
	header, start, option := -1, 0, o.Header
	switch {
	case option > 0:
		header, start = 0, 1
		rows[0].cells, _ = split(nil, bytes.TrimLeft(rows[0].text, "# "), t.separator)
	case option == 0:
		header, start = t.locate(rows)
	}
	t.dataLine = rows[min(start, len(rows)-1)].line
	if header >= 0 {
		t.named = true
		if len(rows[header].cells) == t.width-1 && !o.Version1 {
			rows[header].cells = t.completeNames(rows[header].cells, rows[header+1:])
		}
		t.names = t.fitNames(rows[header].cells)
		start = t.skipTrimmings(rows, header)
		t.dataLine = rows[start-1].line + 1
	}
	t.rows = rows[start:]
}

// locate returns the header's place in rows, or -1 and the place of the first row.
func (t *reading) locate(rows []sampled) (header, start int) {
	kinds := columnKinds(rows, t.width)
	first := slices.IndexFunc(rows, func(row sampled) bool { return isData(row, kinds) })
	if first < 0 { // No row holds only values, so the best guide is the number of cells.
		return slices.IndexFunc(rows, func(row sampled) bool { return !row.hasValue() && t.fits(row) }), 0
	}
	if header = t.bestHeader(rows[:first], kinds); header >= 0 {
		return header, 0
	}
	// A title or export detail can pass for data, as "2024,," does.
	const lookAhead = 20
	for i := first + 1; i < min(first+lookAhead, len(rows)-1) && filled(rows[i-1].cells) < t.width; i++ {
		if filled(rows[i].cells) == t.width && !rows[i].hasValue() && isData(rows[i+1], kinds) {
			return i, 0
		}
	}
	if row := rows[0]; first == 0 && isPandasNumbering(row.cells) {
		return 0, 0
	}
	for start = first; start > 0 && len(rows[start-1].cells) == t.width && filled(rows[start-1].cells) > 1; {
		start-- // A spoilt first row must be reported, not taken for a title.
	}
	if t.width == 1 {
		start = 0
	}
	return -1, start
}

// columnKinds judges each column by the rows that hold a value.
func columnKinds(rows []sampled, width int) []Kind {
	tallies := make([]tally, width)
	for _, row := range rows {
		if len(row.cells) == width && row.hasValue() {
			for k, kind := range row.kinds {
				tallies[k][kind]++
			}
		}
	}
	kinds := make([]Kind, width)
	for k, t := range tallies {
		kinds[k] = t.kind()
	}
	return kinds
}

// isData tells whether a row has values, and no text where values belong.
func isData(row sampled, kinds []Kind) bool {
	for k, kind := range kinds {
		if (kind == Number || kind == Date) && (k >= len(row.kinds) || row.kinds[k] == Text) {
			return false
		}
	}
	return row.hasValue()
}

// fits allows for R, which gives the row labels no name, for a separator at the end of
// the header alone, and for columns that most rows leave off.
func (t *reading) fits(row sampled) bool {
	n := len(row.cells)
	return n == t.width || n == t.width-1 && (n > 1 || row.text[0] == '"' || row.text[0] == ' ') ||
		n > t.width && t.separator != blanks
}

// bestHeader picks, of the lines above the data, the last with the most distinct names.
func (t *reading) bestHeader(above []sampled, kinds []Kind) int {
	best, most := -1, 0
	for i, row := range above {
		if !t.fits(row) || !slices.Contains(row.kinds, Text) || isRule(row.text) {
			continue
		}
		names := distinct(row.cells)
		switch {
		case row.hasValue():
			// Names may be numbers, as in "date,2019,2020", but then nothing else names the columns.
			if best >= 0 || row.kinds[0] != Text || kinds[0] == Text || bytes.ContainsAny(row.cells[0], digits) {
				continue
			}
			names = 0
		case best >= 0 && (isUnits(row) && (most > 1 || t.width == 1 && isOnlyAUnit(row.cells[0])) || t.width == 1 && isSpoiltValue(row.cells[0])):
			continue
		case t.width == 1 && countValues(bytes.Split(row.text, []byte(","))) > 0:
			continue // "1,x" is a spoilt row of two columns.
		case best >= 0 && isTickerLevel(above[best], row):
			continue
		case names == 1 && t.width > 2 && kinds[0] != Empty && len(row.cells[0]) > 0:
			continue // A title padded with separators.
		}
		if names >= most || names == t.width || names == t.width-1 && len(row.cells[0]) == 0 && names > 1 {
			best, most = i, names
		}
	}
	return best
}

// completeNames deals with a header that is one name short of its rows. Either those end in a
// separator, or in notes, or they start with the labels that R and pandas give no name.
func (t *reading) completeNames(names [][]byte, below []sampled) [][]byte {
	rows := slices.DeleteFunc(slices.Clone(below), func(row sampled) bool { return len(row.cells) != t.width || !row.hasValue() })
	if len(rows) == 0 {
		rows = slices.DeleteFunc(slices.Clone(below), func(row sampled) bool { return len(row.cells) != t.width })
	}
	open, quoted, numbers := 0, 0, 0
	for _, row := range rows {
		if len(row.cells[t.width-1]) == 0 {
			open++
		}
		if row.kinds[0] != Number {
			continue
		}
		if numbers++; row.text[0] == '"' && bytes.Count(row.text, []byte(`"`)) < 2*filled(row.cells) {
			quoted++ // R quotes its labels, and no other number.
		}
	}
	switch {
	case len(rows) == 0:
	case open == len(rows):
		t.width--
	case 2*quoted > len(rows):
	case 2*open > len(rows):
		return append(names, nil)
	case 2*numbers > len(rows):
		last := 0
		if i := slices.IndexFunc(rows, func(row sampled) bool { return row.kinds[0] == Number && !followsOn(row.cells[0], &last) }); i >= 0 {
			t.unnamed = rows[i].line
		}
		t.numbered = true
	case len(rows) > 1:
		var labels [][]byte
		for _, row := range rows {
			labels = append(labels, row.cells[0])
		}
		if distinct(labels) < len(rows) {
			t.unnamed = rows[0].line
		}
	}
	return names
}

// followsOn tells whether a cell is a row number above the one before. Last holds that, plus 1.
func followsOn(cell []byte, last *int) bool {
	const mostLeftOut = 1000 // above the first row; more, and it is likelier a year
	n, err := strconv.Atoi(string(cell))
	ok := err == nil && n >= *last && (*last > 0 || n < mostLeftOut)
	*last = n + 1
	return ok
}

func (r *Reader) lacksName(line int) error {
	return doubt{r.errorAt(line, -1, "the row has one cell more than the header has names, and its first is not a row label; add the name that the header lacks")}
}

func (t *reading) fitNames(cells [][]byte) []string {
	var names []string
	if len(cells) == t.width-1 {
		names = append(names, "")
	}
	for _, cell := range cells {
		names = append(names, strings.ToValidUTF8(string(cell), "\uFFFD"))
	}
	for len(names) > t.width && names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	for len(names) < t.width {
		names = append(names, "")
	}
	if len(names) != t.width {
		t.width, t.spans = len(names), nil // The alignment was of fewer columns.
	}
	return names
}

// skipTrimmings passes over what may stand between the names and the data: units, a
// rule, and the further header rows of pandas. It returns where the data starts.
func (t *reading) skipTrimmings(rows []sampled, header int) int {
	levels := false
	for i := header + 1; i < len(rows); i++ {
		row := rows[i]
		switch {
		case row.hasValue() || !slices.Contains(row.kinds, Text):
			return i
		case isTickerLevel(rows[header], row):
			levels = true
			t.addTickers(row)
		case (levels || t.names[0] == "") && t.width > 1 && filled(row.cells) == 1 && len(row.cells[0]) > 0:
			t.names[0] = string(row.cells[0])
		case !isUnits(row) && !isRule(row.text):
			return i
		}
	}
	return len(rows)
}

// isTickerLevel recognises yfinance's rows "Price,Close,…" and "Ticker,AAPL,…", in either order.
func isTickerLevel(upper, lower sampled) bool {
	pair := string(upper.cells[0]) + " " + string(lower.cells[0])
	return pair == "Price Ticker" || pair == "Ticker Price"
}

// addTickers names the columns by price, and by ticker too where there are several.
func (t *reading) addTickers(row sampled) {
	prices, tickers := slices.Clone(t.names), make([]string, t.width)
	for k := range min(t.width, len(row.cells)) {
		tickers[k] = string(row.cells[k])
	}
	if prices[0] == "Ticker" {
		prices, tickers = tickers, prices
	}
	several := len(slices.Compact(slices.Clone(tickers[1:]))) > 1
	for k := range t.names {
		if t.names[k] = prices[k]; several {
			t.names[k] += " " + tickers[k]
		}
	}
	t.names[0] = ""
}

var units = strings.Fields(`- % s ms us ns sec secs second seconds min minutes h hr hours d days yr years
	m km cm mm ft metres meters kg g deg degrees rad radians usd eur gbp $ € £ utc count n k c v a hz pa unit units`)

func isUnits(row sampled) bool {
	for _, cell := range row.cells {
		text := strings.ToLower(string(cell))
		bracketed := strings.HasPrefix(text, "(") || strings.HasPrefix(text, "[")
		compound := strings.ContainsAny(text, "/^°²³") && !strings.HasPrefix(text, "#")
		if text != "" && !bracketed && !compound && !slices.Contains(units, text) {
			return false
		}
	}
	return true
}

// isOnlyAUnit tells "(kg)" or "-" from "n" or "count", which could name a single column under a title.
func isOnlyAUnit(cell []byte) bool { return bytes.IndexAny(cell, "([-%") == 0 }

func isRule(line []byte) bool {
	return len(bytes.Trim(line, "-=:+|, \t")) == 0 && (bytes.Contains(line, []byte("--")) || bytes.Contains(line, []byte("==")))
}

// isSpoiltValue spots "about 12" or "#DIV/0!" at the top of a single column.
func isSpoiltValue(cell []byte) bool {
	return bytes.IndexAny(cell, "#"+digits) == 0 || countValues(bytes.Fields(cell)) > 0
}

// isPandasNumbering recognises ",0,1,2", the header of a frame whose columns have no names.
func isPandasNumbering(cells [][]byte) bool {
	for k, cell := range cells[1:] {
		if string(cell) != strconv.Itoa(k) {
			return false
		}
	}
	return len(cells) > 1 && len(cells[0]) == 0
}

// commentedHeader returns the names in "# t,x,y" just above the data, as NumPy writes them.
func commentedHeader(sample []record, t reading) []string {
	i := slices.IndexFunc(sample, func(rec record) bool { return rec.line == t.dataLine-1 })
	if i < 0 || !bytes.HasPrefix(sample[i].text, []byte("#")) || bytes.ContainsAny(sample[i].text, ":=") {
		return nil
	}
	cells, err := split(nil, sample[i].text[1:], t.separator)
	if err != nil || len(cells) != t.width || filled(cells) != t.width || countValues(cells) > 0 {
		return nil
	}
	return t.fitNames(cells)
}

func filled(cells [][]byte) int {
	n := 0
	for _, cell := range cells {
		if len(cell) > 0 {
			n++
		}
	}
	return n
}

func distinct(cells [][]byte) int {
	seen := map[string]bool{"": true}
	for _, cell := range cells {
		seen[string(cell)] = true
	}
	return len(seen) - 1
}
