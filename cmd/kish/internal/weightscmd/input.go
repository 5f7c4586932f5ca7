package weightscmd

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/output"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/table"
)

// commonFlags are those of both commands.
type commonFlags struct {
	value string
	span  valueRange
	in    ui.ReadFlags
	out   ui.OutFlags
}

func (f *commonFlags) add(cmd *cobra.Command, outHelp, plotHelp string) {
	cmd.Flags().StringVar(&f.value, "value", "", "estimate the weighted mean of this `COLUMN`")
	cmd.Flags().Var(&f.span, "range", "the lowest and highest possible value, for a 95% Hoeffding bound")
	f.in.Add(cmd)
	f.out.Add(cmd, outHelp)
	f.out.AddPlot(cmd, plotHelp)
}

// valueRange is the flag --range. The zero value is no range.
type valueRange struct{ low, high float64 }

func (v *valueRange) Type() string { return "LO,HI" }

func (v *valueRange) String() string {
	if v.width() == 0 {
		return ""
	}
	return fmt.Sprintf("%v,%v", v.low, v.high)
}

func (v *valueRange) Set(text string) error {
	low, high, _ := strings.Cut(text, ",")
	var lowErr, highErr error
	v.low, lowErr = strconv.ParseFloat(strings.TrimSpace(low), 64)
	v.high, highErr = strconv.ParseFloat(strings.TrimSpace(high), 64)
	if lowErr != nil || highErr != nil || !(v.width() > 0 && num.Finite(v.width())) {
		return errors.New("give two finite numbers, the lower first, such as 0,1")
	}
	return nil
}

func (v *valueRange) width() float64 { return v.high - v.low }

// input is a table that a command reads.
type input struct {
	*table.Reader
	rows, firstLine int
	used            []int  // the columns that find has returned
	err             error  // the first from find
	codes           []bool // by column: whether it is copied to JSON Lines as text
}

// find returns the column that a flag names, or -1.
func (r *input) find(name, flag string) int {
	if name == "" {
		return -1
	}
	k, err := r.Column(name, flag)
	r.used, r.err = append(r.used, k), cmp.Or(r.err, err)
	return k
}

func (r *input) name(k int) string {
	if k < 0 {
		return ""
	}
	return r.Columns()[k].Name
}

func (r *input) String() string {
	return fmt.Sprintf("%s, %s rows", ui.Printable(r.Name()), words.Count(r.rows))
}

// read calls add at each row.
func (r *input) read(a *ui.App, add func() error) error {
	bar := a.Progress("reading")
	defer bar.Done()
	for r.err == nil && r.Next() {
		if r.firstLine, r.err = cmp.Or(r.firstLine, r.Line()), r.RowErr(); r.err == nil {
			r.err = add()
		}
		if r.rows++; r.rows%10_000 == 0 {
			bar.Set(r.Progress())
		}
	}
	a.WarnOfNotes(r.Reader)
	return cmp.Or(r.err, r.Err())
}

// view returns a cell without copying it, so it is valid only until the next row. Copies
// of millions of labels would double the heap before they were collected.
func (r *input) view(k int) string {
	cell := r.Bytes(k)
	return unsafe.String(unsafe.SliceData(cell), len(cell))
}

// number returns the current row's value, or NaN if it is missing.
func (r *input) number(k int, span valueRange) (float64, error) {
	x, err := r.Float(k)
	if math.IsInf(x, 0) {
		err = r.Errorf(k, "the value is infinite; correct it, or leave the cell empty")
	} else if span.width() > 0 && (x < span.low || x > span.high) {
		err = r.Errorf(k, "%v is outside --range %s; the range must cover every possible value", x, span.String())
	}
	return x, err
}

// watchCodes makes one code, such as 02134, turn its whole column into text. Otherwise
// the column's type in JSON would change from row to row.
func (r *input) watchCodes(out ui.OutFlags) {
	if out.Path != "" && out.TableFormat() == table.JSONLines {
		r.codes = make([]bool, len(r.Columns()))
	}
}

func (r *input) noteCode(k int, cell string) {
	if r.codes != nil && k >= 0 {
		r.codes[k] = r.codes[k] || table.IsCode(cell)
	}
}

func (r *input) copyCell(t *output.Table, k int, cell string) {
	if r.codes != nil && r.codes[k] {
		t.Text(cell)
	} else {
		t.Cell(cell)
	}
}

// spellings holds the label for each spelling of a cell, so that it is made and kept once.
type spellings map[string]string

func (s spellings) label(r *input, k int, spell func(k int) string) string {
	label, seen := s[string(r.Bytes(k))]
	if !seen {
		label = spell(k)
		s[r.Text(k)] = label
	}
	return label
}
