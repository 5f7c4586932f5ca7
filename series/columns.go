package series

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/table"
)

// The usual names of a time column, and those tried only if there is none of them.
var (
	timeNames      = []string{"t", "time", "date", "day", "year", "timestamp"}
	otherTimeNames = []string{"datetime", "week", "month", "quarter", "step"}
	priceNames     = []string{"Adj Close", "Adjusted Close", "Close", "Close/Last", "Price"}
)

// choose settles which column plays which part: first by flag and name, then the time,
// and last by what is left.
func (r *Reader) choose() error {
	r.clock.column, r.clock.timeOfDay = -1, -1
	for _, name := range r.needs.Names() {
		k, err := r.byName(name)
		if err != nil {
			return err
		}
		r.columns = append(r.columns, k)
	}
	for k, c := range r.table.Columns() {
		name, ok := strings.CutPrefix(table.Fold(c.Name), "true")
		if ok && name != "" && c.Kind != table.Text && !slices.Contains(r.columns, k) {
			r.truths, r.truthNames = append(r.truths, k), append(r.truthNames, name)
		}
	}
	if err := r.chooseTime(); err != nil {
		return err
	}
	if err := r.chooseRest(); err != nil {
		return err
	}
	return r.setClock()
}

// byName returns -1 if no column has the name.
func (r *Reader) byName(name string) (int, error) {
	if given, ok := r.options.Columns[name]; ok {
		return r.table.Column(given, "--column "+name)
	}
	candidates := append([]string{name}, r.needs.Aliases[name]...)
	if r.options.Returns && name == r.needs.Observed[0] {
		candidates = slices.Concat(priceNames, candidates)
	}
	for _, candidate := range candidates {
		switch ks := r.matches(candidate); {
		case len(ks) == 1:
			return ks[0], nil
		case len(ks) > 1:
			return -1, fmt.Errorf("%s has %d columns called %s; choose one by its position, as in --column %s=%d",
				r.table.Name(), len(ks), candidate, name, ks[0]+1)
		}
	}
	return -1, nil
}

// matches also finds a name with its unit, such as "x (m)".
func (r *Reader) matches(name string) []int {
	ks := r.table.Matches(name)
	if ks != nil {
		return ks
	}
	for k, c := range r.table.Columns() {
		if i := strings.IndexAny(c.Name, "(["); i > 0 && table.Fold(c.Name[:i]) == table.Fold(name) {
			ks = append(ks, k)
		}
	}
	return ks
}

// free returns the columns of these kinds that have no part yet.
func (r *Reader) free(kinds ...table.Kind) []int {
	var ks []int
	for k, c := range r.table.Columns() {
		taken := slices.Contains(r.columns, k) || slices.Contains(r.truths, k) || k == r.clock.column
		if slices.Contains(kinds, c.Kind) && !taken && (!c.Index || c.Kind == table.Date) {
			ks = append(ks, k)
		}
	}
	return ks
}

func (r *Reader) named(names []string, kinds ...table.Kind) []int {
	var ks []int
	for _, name := range names {
		ks = append(ks, r.matches(name)...)
	}
	return slices.DeleteFunc(r.free(kinds...), func(k int) bool { return !slices.Contains(ks, k) })
}

func (r *Reader) chooseTime() (err error) {
	switch given := r.options.Time; given {
	case NoTime:
		return nil
	case "":
	default:
		r.clock.column, err = r.table.Column(given, "--time")
		return err
	}
	dates := r.free(table.Date)
	if date, timeOfDay, ok := r.dateAndTime(dates); ok {
		r.clock.column, r.clock.timeOfDay = date, timeOfDay
		return nil
	}
	for _, ks := range [][]int{
		r.named(timeNames, table.Date),
		r.named(timeNames, table.Number),
		dates,
		r.named(otherTimeNames, table.Number),
		r.named(timeNames, table.Text, table.Empty),
	} {
		if len(ks) > 1 {
			return fmt.Errorf("%s has several columns that could be the time: %s; choose one with --time COLUMN, or --time none",
				r.table.Name(), r.table.List(ks...))
		}
		if len(ks) == 1 {
			r.clock.column = ks[0]
			return nil
		}
	}
	if ks := r.free(table.Number); !r.table.Named() && len(ks) == r.unchosen()+1 && rises(r.table.Sample(ks[0])) {
		r.clock.column = ks[0]
	}
	return nil
}

// dateAndTime recognises a time that is spread over two columns.
func (r *Reader) dateAndTime(ks []int) (date, timeOfDay int, ok bool) {
	if len(ks) != 2 {
		return 0, 0, false
	}
	date, timeOfDay = ks[0], ks[1]
	if !r.table.Columns()[date].HasDate {
		date, timeOfDay = timeOfDay, date
	}
	d, t := r.table.Columns()[date], r.table.Columns()[timeOfDay]
	return date, timeOfDay, d.HasDate && !d.HasClock && !t.HasDate
}

// rises tells whether there are enough numbers, in rising order, to be sure of a time column.
func rises(sample []string) bool {
	const enough = 5
	previous := 0.0
	for i, cell := range sample {
		v := roughly(cell)
		if math.IsNaN(v) || i > 0 && v <= previous {
			return false
		}
		previous = v
	}
	return len(sample) >= enough
}

// roughly reads a sampled cell with either decimal mark, and gives NaN if it cannot.
func roughly(cell string) float64 {
	v, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil {
		return math.NaN()
	}
	return v
}

func (r *Reader) unchosen() int {
	n := 0
	for _, k := range r.columns {
		if k < 0 {
			n++
		}
	}
	return n
}

func (r *Reader) chooseRest() error {
	first := slices.Index(r.columns, -1)
	if first < 0 {
		return nil
	}
	name, t := r.needs.Names()[first], r.table
	ks := r.free(table.Number)
	if len(ks) == 0 {
		ks = r.free(table.Empty, table.Text) // Reading it will then point at the cell.
	} else if len(t.Sample(0)) == 1 {
		// One row cannot show that a column stays empty, unless a separator at the end of the line made it.
		ks = slices.DeleteFunc(r.free(table.Number, table.Empty), func(k int) bool {
			c := t.Columns()[k]
			return c.Kind == table.Empty && c.Unnamed && k == len(t.Columns())-1
		})
	}
	alone := len(r.needs.Observed) == 1 && first == 0 && r.unchosen() == 1
	switch {
	case len(ks) == r.unchosen() && (alone || !t.Named()):
		for i := range r.columns {
			if r.columns[i] < 0 {
				r.columns[i], ks = ks[0], ks[1:]
			}
		}
		return nil
	case !t.Named() && !alone:
		return fmt.Errorf("%s has no header to say which of its %d columns is %s; give positions, as in --time 1 --column %s=2",
			t.Name(), len(t.Columns()), name, name)
	case alone && len(ks) > 1:
		hint := ""
		if !r.HasTime() {
			hint = ", and name any time column with --time"
		}
		if !r.options.Returns && t.Find("Close") >= 0 {
			hint = ", or give --returns if these are prices"
		}
		return fmt.Errorf("%s has several columns that could be %s: %s; choose one with --column %s=COLUMN%s",
			t.Name(), name, t.List(ks...), name, hint)
	case t.IsJSON() && len(t.Sample(0)) == 1:
		return fmt.Errorf("the first row of %s has no key for %s, which %s needs; its keys are %s; write null there for a missing value, or choose one with --column %s=KEY",
			t.Name(), name, r.needs.Model, t.List(), name)
	}
	return fmt.Errorf("%s has no column for %s, which %s needs; its columns are %s; choose one with --column %s=COLUMN",
		t.Name(), name, r.needs.Model, t.List(), name)
}

// Columns returns the table's name for each observed column and input, in the order of [Row.Values].
func (r *Reader) Columns() []string {
	var names []string
	for _, k := range r.columns {
		names = append(names, r.table.Columns()[k].Name)
	}
	return names
}

// Truth returns where [Row.Truth] has the column true_NAME, or -1.
func (r *Reader) Truth(name string) int { return slices.Index(r.truthNames, table.Fold(name)) }

// RenameTruth makes [Row.Truth]'s value k the truth of another name.
func (r *Reader) RenameTruth(k int, name string) { r.truthNames[k] = table.Fold(name) }
