package weightscmd

import (
	"context"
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
	r       *table.Reader
	rows    int
	columns []shift.Column
	sources []covariate // for each of columns

	value  int // a column, or -1
	values []float64
	cells  *pile[string] // every cell, row by row, if they are to be written out again
}

// covariate says where and how a column is read.
type covariate struct {
	k          int
	isCategory bool
	spellings  map[string]string // a cell's category, so that each is held once
}

func (s *shiftSample) use(k int, name string, isCategory bool) {
	s.columns = append(s.columns, shift.Column{Name: name})
	s.sources = append(s.sources, covariate{k, isCategory, map[string]string{}})
}

func readSamples(ctx context.Context, a *ui.App, sourcePath, targetPath string, f shiftFlags) (*shiftData, error) {
	source, err := a.OpenTable(ctx, sourcePath, f.in)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	target, err := a.OpenTable(ctx, targetPath, f.in)
	if err != nil {
		return nil, err
	}
	defer target.Close()
	data := &shiftData{source: &shiftSample{r: source}, target: &shiftSample{r: target, value: -1}}
	if f.out.Path != "" {
		data.source.cells = new(pile[string])
	}
	if err := data.chooseColumns(f); err != nil {
		return nil, err
	}
	for _, s := range []*shiftSample{data.source, data.target} {
		if err := readSample(a, s, f.span); err != nil {
			return nil, err
		}
	}
	for _, c := range data.source.columns {
		if f.only == nil && countsRows(c.Numbers) {
			a.Warn("row numbers", "column %s goes up by 1 on every row; if it only numbers the rows, leave it out with --ignore", c.Name)
		}
	}
	return data, nil
}

func countsRows(x []float64) bool {
	for i, v := range x {
		if v != x[0]+float64(i) {
			return false
		}
	}
	return len(x) >= manyRows
}

func readSample(a *ui.App, s *shiftSample, span valueRange) error {
	bar := a.Progress("reading")
	defer bar.Done()
	for s.r.Next() {
		if err := s.addRow(span); err != nil {
			return err
		}
		if s.rows++; s.rows%pileChunk == 0 {
			bar.Set(s.r.Progress())
		}
	}
	a.WarnOfNotes(s.r)
	return s.r.Err()
}

func (s *shiftSample) addRow(span valueRange) error {
	if err := s.r.RowErr(); err != nil {
		return err
	}
	for i, from := range s.sources {
		c := &s.columns[i]
		if from.isCategory {
			c.Categories = append(c.Categories, from.category(s.r))
			continue
		}
		v, err := s.r.Float(from.k)
		switch {
		case errors.Is(err, table.ErrAmbiguous):
			return err
		case err != nil:
			return fmt.Errorf("%w (for a column of categories, give --categories)", err)
		case math.IsInf(v, 0):
			return s.r.Errorf(from.k, "the number is infinite; correct it, or leave the cell empty")
		}
		c.Numbers = append(c.Numbers, v)
	}
	if s.value >= 0 {
		v, err := span.read(s.r, s.value)
		if err != nil {
			return err
		}
		s.values = append(s.values, v)
	}
	if s.cells != nil {
		for k := range s.r.Columns() {
			s.cells.add(portableCell(s.r, k))
		}
	}
	return nil
}

// category gives one name to 1 and 1.0, and to R's TRUE and Python's True, since the
// two tables may come from different programs.
func (c covariate) category(r *table.Reader) string {
	if r.Missing(c.k) {
		return ""
	}
	if category, seen := c.spellings[string(r.Bytes(c.k))]; seen {
		return category
	}
	category := r.Label(c.k)
	if r.Columns()[c.k].Kind == table.Number {
		category = portableCell(r, c.k)
	}
	if lower := strings.ToLower(category); lower == "true" || lower == "false" {
		category = lower
	} else if whole, fraction, _ := strings.Cut(category, "."); r.Columns()[c.k].Kind == table.Number && strings.Trim(fraction, "0") == "" {
		category = whole
	}
	c.spellings[r.Text(c.k)] = category
	return category
}

// portableCell returns a cell as it stands, unless it is a number that needs the
// table's own decimal or thousands mark to be read.
func portableCell(r *table.Reader, k int) string {
	text := r.Text(k)
	if r.Columns()[k].Kind != table.Number {
		return text
	}
	v, err := r.Float(k)
	if plain, plainErr := strconv.ParseFloat(text, 64); err != nil || math.IsNaN(v) || plainErr == nil && plain == v {
		return text
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}
