package weightscmd

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/ess/shift"
	"github.com/kish-smc/kish/table"
)

// shiftSample is one of the two tables of kish shift.
type shiftSample struct {
	input
	columns []shift.Column
	sources []covariate // for each of columns
	leftOut []ui.Object // of both tables, each with its reason; the source holds them

	value  int // a column, or -1
	values []float64
	cells  [][]string // every row, if they are to be written out again
}

// covariate says where and how a column is read.
type covariate struct {
	k          int
	categories spellings // nil for numbers
}

func (s *shiftSample) use(k int, name string, isCategory bool) {
	s.columns = append(s.columns, shift.Column{Name: name})
	from := covariate{k: k}
	if isCategory {
		from.categories = spellings{}
	}
	s.sources = append(s.sources, from)
}

func readSamples(a *ui.App, source, target *shiftSample, f shiftFlags) error {
	if err := chooseColumns(source, target, f); err != nil {
		return err
	}
	if f.out.Path != "" {
		source.cells = [][]string{}
		source.watchCodes(f.out)
	}
	for _, s := range []*shiftSample{source, target} {
		if err := s.read(a, func() error { return s.addRow(f.span) }); err != nil {
			return err
		}
	}
	for _, c := range source.columns {
		if f.only == nil && countsRows(c.Numbers) {
			a.Warn("row numbers", "column %s goes up by 1 on every row; if it only numbers the rows, leave it out with --ignore", c.Name)
		}
	}
	return nil
}

func countsRows(x []float64) bool {
	for i, v := range x {
		if v != x[0]+float64(i) {
			return false
		}
	}
	return len(x) >= manyRows
}

func (s *shiftSample) addRow(span valueRange) error {
	for i, from := range s.sources {
		c := &s.columns[i]
		if from.categories != nil {
			c.Categories = append(c.Categories, from.categories.label(&s.input, from.k, s.category))
			continue
		}
		v, err := s.Float(from.k)
		switch {
		case errors.Is(err, table.ErrAmbiguous):
			return err
		case err != nil:
			return fmt.Errorf("%w (for a column of categories, give --categories)", err)
		case math.IsInf(v, 0):
			return s.Errorf(from.k, "the number is infinite; correct it, or leave the cell empty")
		}
		c.Numbers = append(c.Numbers, v)
	}
	if s.value >= 0 {
		v, err := s.number(s.value, span)
		if err != nil {
			return err
		}
		s.values = append(s.values, v)
	}
	if s.cells != nil {
		row := make([]string, len(s.Columns()))
		for k := range row {
			row[k] = s.portableCell(k)
			s.noteCode(k, row[k])
		}
		s.cells = append(s.cells, row)
	}
	return nil
}

// category gives one name to 1 and 1.0, and to R's TRUE and Python's True, since the
// two tables may come from different programs.
func (r *input) category(k int) string {
	if r.Missing(k) {
		return ""
	}
	category := r.Label(k)
	if r.Columns()[k].Kind == table.Number {
		category = r.portableCell(k)
		if whole, fraction, _ := strings.Cut(category, "."); strings.Trim(fraction, "0") == "" {
			category = whole
		}
	}
	if lower := strings.ToLower(category); lower == "true" || lower == "false" {
		return lower
	}
	return category
}

// portableCell returns a cell as it stands, unless it is a number that needs the
// table's own decimal or thousands mark to be read.
func (r *input) portableCell(k int) string {
	text := r.Text(k)
	if r.Columns()[k].Kind != table.Number {
		return text
	}
	v, err := r.Number(k)
	if plain, plainErr := strconv.ParseFloat(text, 64); err != nil || math.IsNaN(v) || plainErr == nil && plain == v {
		return text
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}
