package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Kind is what most of a column's first cells hold.
type Kind int

// The kinds of column.
const (
	Empty Kind = iota // nothing but missing values
	Number
	Date // a date, a time of day, or both
	Text
)

// Column describes one column of a table.
type Column struct {
	Name  string // "column1" and so on where the file gives none
	Kind  Kind
	Index bool // the unnamed row labels that R and pandas write

	Unnamed bool // the file gives no name

	HasDate, HasClock bool // what the cells of a Date column give

	marks  marks
	extent extent
	dates  dateParser
}

// Columns returns the table's columns. The caller must not change them.
func (r *Reader) Columns() []Column { return r.columns }

// Named reports whether the table has a header.
func (r *Reader) Named() bool { return r.layout.named }

// IsJSON reports whether the table is JSON Lines.
func (r *Reader) IsJSON() bool { return r.layout.separator == jsonLines }

// Fold reduces a column name to its letters and digits in lower case, so that
// "Adj Close", "adj_close" and R's "Adj.Close" are equal.
func Fold(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsSpace(c) || strings.ContainsRune("_-.*", c) {
			return -1
		}
		return unicode.ToLower(c)
	}, norm.NFC.String(name))
}

// Label returns cell k as the name of a category, in the one spelling of those that look
// the same: accents are composed, and every space is a plain one. A byte that is not UTF-8 is
// spelt as in Go, \xfc, so that labels stay apart in JSON.
func (r *Reader) Label(k int) string {
	text := r.Text(k)
	if !utf8.ValidString(text) {
		quoted := strconv.Quote(text)
		text = quoted[1 : len(quoted)-1]
	}
	return strings.Join(strings.Fields(norm.NFC.String(text)), " ")
}

// Matches returns the columns with exactly this name or, failing that, with the same [Fold].
func (r *Reader) Matches(name string) []int {
	var exact, loose []int
	folded := Fold(name)
	for k, c := range r.columns {
		if c.Name == name {
			exact = append(exact, k)
		} else if Fold(c.Name) == folded {
			loose = append(loose, k)
		}
	}
	if exact != nil {
		return exact
	}
	return loose
}

// Find returns the one column that [Reader.Matches] finds, or else -1.
func (r *Reader) Find(name string) int {
	if ks := r.Matches(name); len(ks) == 1 {
		return ks[0]
	}
	return -1
}

// Column finds the column that the user gave to a flag, by name or by position from 1.
func (r *Reader) Column(name, flag string) (int, error) {
	switch ks := r.Matches(name); {
	case len(ks) == 1:
		return ks[0], nil
	case len(ks) > 1:
		return -1, fmt.Errorf("%s has %d columns called %q; give %s a position instead, such as %d or %d",
			r.name, len(ks), name, flag, ks[0]+1, ks[1]+1)
	}
	if position, err := strconv.Atoi(name); err == nil && position >= 1 && position <= len(r.columns) {
		return position - 1, nil
	}
	return -1, fmt.Errorf("%s has no column %q for %s; its columns are %s", r.name, name, flag, r.List())
}

// Numbers returns the number columns, other than an index.
func (r *Reader) Numbers() []int {
	var ks []int
	for k, c := range r.columns {
		if c.Kind == Number && !c.Index {
			ks = append(ks, k)
		}
	}
	return ks
}

// List names the given columns, or all of them, for a message.
func (r *Reader) List(ks ...int) string {
	const most = 30
	if len(ks) == 0 {
		for k := range r.columns {
			ks = append(ks, k)
		}
	}
	var names []string
	for _, k := range ks[:min(len(ks), most)] {
		names = append(names, clip(r.columns[k].Name))
	}
	if len(ks) > most {
		names = append(names, fmt.Sprintf("and %d more", len(ks)-most))
	}
	return strings.Join(names, ", ")
}

// Sample returns column k of the rows that were read to settle the layout, with "" for
// a missing cell. It must be called before Next.
func (r *Reader) Sample(k int) []string {
	if r.sample == nil {
		r.sample = r.sampleRows()
	}
	sample := make([]string, len(r.sample))
	for i, cells := range r.sample {
		if !r.codes.spells(cells[k]) {
			sample[i] = string(cells[k])
		}
	}
	return sample
}

func (r *Reader) sampleRows() [][][]byte {
	var rows [][][]byte
	for _, rec := range r.pending {
		if isEmptyRow(rec.text) || isComment(trim(rec.text)) {
			continue
		}
		if cells, err := r.layout.cells(nil, rec.text); err == nil {
			rows = append(rows, cells)
		}
	}
	for n := len(rows); n > 1; n-- {
		if _, kind := summaryOf(firstFilled(rows[n-1])); kind == noSummary {
			return rows[:n]
		}
	}
	return rows
}

// kindOf classifies one cell.
func kindOf(cell []byte) Kind {
	switch {
	case isMissing(cell):
		return Empty
	case isNumber(cell):
		return Number
	case isDate(cell):
		return Date
	}
	return Text
}

func (c *codes) kindOf(cell []byte) Kind {
	if c.texts != nil && c.spells(cell) {
		return Empty
	}
	return kindOf(cell)
}

// countValues counts the numbers and dates.
func countValues(cells [][]byte) int {
	n := 0
	for _, cell := range cells {
		if kind := kindOf(cell); kind == Number || kind == Date {
			n++
		}
	}
	return n
}

// tally counts a column's cells by kind.
type tally [Text + 1]int

// kind is the commonest kind. A few spoilt cells must not hide a column of numbers.
func (t tally) kind() Kind {
	best := Empty
	t[Empty] = 0
	for kind, n := range t {
		if n > t[best] {
			best = Kind(kind)
		}
	}
	return best
}

// describeColumns works out from the sample what each column holds and how it is spelt.
func (r *Reader) describeColumns(names []string) {
	r.columns = make([]Column, len(names))
	rows := r.sampleRows()
	var whole markVotes
	for k, name := range names {
		c := &r.columns[k]
		c.Name, c.dates.order, c.dates.given = name, r.options.DateOrder, r.options.DateOrder != 0
		c.Index = k == 0 && len(names) > 1 && r.layout.named && (name == "" || name == "Unnamed: 0" || name == "...1")
		if c.Unnamed = name == ""; c.Unnamed {
			c.Name = "column" + strconv.Itoa(k+1)
		}
		c.marks.typed = r.decoded != nil && r.decoded.rows.Typed(k)
		var kinds tally
		var votes markVotes
		for _, cells := range rows {
			kind := r.codes.kindOf(cells[k])
			kinds[kind]++
			switch kind {
			case Number:
				if _, plain := parsePlain(cells[k]); !plain || !c.marks.typed {
					votes.add(cells[k])
					whole.add(cells[k])
				}
			case Date:
				stamp, _ := c.dates.parse(cells[k]) // A day above 12 settles the order.
				c.HasDate, c.HasClock = c.HasDate || stamp.HasDate, c.HasClock || stamp.HasClock
			}
		}
		c.Kind, c.marks.decimal = kinds.kind(), votes.winner()
		if c.Kind == Number || c.Kind == Date {
			r.layout.required = k + 1
		}
	}
	textual := false
	for k := range r.columns {
		c := &r.columns[k]
		if c.marks.decimal = cmp.Or(r.options.Decimal, c.marks.decimal, whole.winner()); c.Kind == Number {
			r.noteSizes(k, rows)
		}
		textual = textual || c.Kind == Text || c.Kind == Empty
	}
	// Only text spans lines; elsewhere a stray quote must not hold up a live stream.
	r.layout.multiline = textual && r.layout.separator != jsonLines
}

// noteSizes lets the whole sample, and not only the rows above, speak about a doubtful number.
func (r *Reader) noteSizes(k int, rows [][][]byte) {
	c := &r.columns[k]
	for _, cells := range rows {
		v, ok := c.marks.parse(cells[k])
		if !ok || math.IsInf(v, 0) || slices.Contains(r.codes.numbers, v) {
			continue
		}
		if !looksLikeCode(cells[k], v) && !r.options.Live && len(rows) > 10 {
			c.extent.add(v)
		}
		if c.marks.decimal == 0 {
			if comma, ok := parseSpelt(cells[k], ','); ok {
				c.marks.note(v, comma)
			}
		}
	}
}
