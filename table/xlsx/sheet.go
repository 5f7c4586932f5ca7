package xlsx

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

var raw = excelize.Options{RawCellValue: true}

// A sheet gives its rows. Excelize streams either a cell's exact value or what it shows, so a
// second pass beside the first tells which numbers are dates.
type sheet struct {
	*book
	name          string
	values, shown *excelize.Rows // shown is nil if there are no dates
	row, cells    int
}

func (b *book) open(name string) (s *sheet, err error) {
	s = &sheet{book: b, name: name}
	if s.values, err = b.Rows(name); err == nil && b.hasDates {
		s.shown, err = b.Rows(name)
	}
	if err != nil {
		return nil, damaged(err)
	}
	return s, nil
}

func (s *sheet) Read() (cells []string, err error) {
	defer survive(&err)
	if !s.values.Next() {
		if err := s.values.Error(); err != nil {
			return nil, damaged(err)
		}
		return nil, io.EOF
	}
	if cells, err = s.values.Columns(raw); err != nil {
		return nil, damaged(err)
	}
	if s.row, s.cells = s.row+1, s.cells+len(cells); s.cells > maxCells {
		return nil, errors.New("the sheet is over the limit of 100,000,000 cells; save it as CSV")
	}
	var shown []string
	if s.shown != nil && s.shown.Next() {
		shown, _ = s.shown.Columns() // Any error has just been met.
	}
	for k, cell := range cells {
		if s.stale && (cell == "" || cell == "0") && s.isFormula(k) {
			cells[k] = "formula not calculated: open and save it"
		} else if k < len(shown) && shown[k] != cell {
			cells[k] = s.typed(cell, shown[k])
		} else {
			cells[k] = shortest(cell)
		}
	}
	return cells, nil
}

func (s *sheet) isFormula(k int) bool {
	name, _ := excelize.CoordinatesToCellName(k+1, s.row)
	formula, _ := s.GetCellFormula(s.name, name)
	return formula != ""
}

// shortest turns the 0.10000000000000001 that Excel stores into 0.1, which is the same number.
func shortest(cell string) string {
	const digits = 16
	if len(cell) < digits || !strings.Contains(cell, ".") {
		return cell
	} else if v, err := strconv.ParseFloat(cell, 64); err == nil {
		return strconv.FormatFloat(v, "fg"[min(1, strings.IndexAny(cell, "eE")+1)], -1, 64)
	}
	return cell
}

func (s *sheet) Named() bool { return false }

func (s *sheet) Typed(int) bool { return !s.hasTextNumbers }

// Progress is not known: the size that a sheet declares is often wrong.
func (s *sheet) Progress() float64 { return 0 }

func (s *sheet) Close() error { return s.File.Close() }
