package xlsx_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/kish-smc/kish/table"
	"github.com/kish-smc/kish/table/xlsx"
)

type rows = [][]any

// workbook saves rows from A1 of its first sheet, after any edit.
func workbook(t *testing.T, content rows, edit func(*excelize.File) error) []byte {
	f := excelize.NewFile()
	for i, row := range content {
		require.NoError(t, f.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	if edit != nil {
		require.NoError(t, edit(f))
	}
	b, err := f.WriteToBuffer()
	require.NoError(t, err)
	return b.Bytes()
}

// read gives the table as "names | row | row", from a stream.
func read(content []byte, o table.Options) (string, error) {
	o.Decoders = []table.Decoder{xlsx.Decoder{}}
	r, err := table.NewReader(bytes.NewReader(content), "f", o)
	if err != nil {
		return "", err
	}
	defer r.Close()
	text := r.List()
	for r.Next() {
		text += " |"
		for k, c := range r.Columns() {
			var cell any = r.Text(k)
			if c.Kind == table.Number {
				if cell, err = r.Float(k); err != nil {
					return "", err
				}
			}
			text += fmt.Sprint(" ", cell)
		}
	}
	return text, r.Err()
}

func formatted(column string, style excelize.Style) func(*excelize.File) error {
	return func(f *excelize.File) error {
		id, err := f.NewStyle(&style)
		return cmp.Or(err, f.SetColStyle("Sheet1", column, id))
	}
}

func TestCellsAreReadForWhatTheyHold(t *testing.T) {
	day := time.Date(2020, 3, 4, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		content rows
		edit    func(*excelize.File) error
		want    string
	}{
		"a title and a total": {rows{{"Gauge"}, {}, {"t", "y"}, {1, 0.1}, {2}, {3, 2.5}, {"Total", 2.6}}, nil, "t, y | 1 0.1 | 2 NaN | 3 2.5"},
		"rounded for show":    {rows{{"y"}, {1234.56789}}, formatted("A", excelize.Style{NumFmt: 3}), "y | 1234.56789"},
		"a percentage":        {rows{{"y"}, {0.12}}, formatted("A", excelize.Style{NumFmt: 9}), "y | 0.12"},
		"a unit":              {rows{{"y"}, {45000}}, formatted("A", excelize.Style{CustomNumFmt: new(`0 "days"`)}), "y | 45000"},
		"three decimals":      {rows{{"y"}, {1.125}, {963}}, nil, "y | 1.125 | 963"},
		"numbers as text":     {rows{{"a", "b"}, {"0,5", 1.125}, {"1.120", 2.5}}, nil, "a, b | 0.5 1.125 | 1120 2.5"},
		"text":                {rows{{"note", "y"}, {"a, \"b\"\nc", true}}, nil, `note, y | a, "b" c 1`},
		"dates":               {rows{{"d", "y"}, {43894, 1}}, formatted("A", excelize.Style{CustomNumFmt: new("dd/mm/yy")}), "d, y | 2020-03-04 1"},
		"from midnight":       {rows{{"d", "y"}, {day, 1}, {day.Add(time.Hour), 2}}, nil, "d, y | 2020-03-04 00:00:00 1 | 2020-03-04 01:00:00 2"},
		"a stopwatch":         {rows{{"d", "y"}, {1.5, 1}}, formatted("A", excelize.Style{NumFmt: 46}), "d, y | 36:00:00 1"},
		"dates from 1904": {rows{{"d", "y"}, {42432, 1}}, func(f *excelize.File) error {
			return cmp.Or(f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}), formatted("A", excelize.Style{NumFmt: 14})(f))
		}, "d, y | 2020-03-04 1"},
	} {
		got, err := read(workbook(t, c.content, c.edit), table.Options{})
		assert.NoError(t, err, name)
		assert.Equal(t, c.want, got, name)
	}
}

func TestTextThatCouldBeThousandsIsAskedAbout(t *testing.T) {
	content := workbook(t, rows{{"y"}, {963}, {"1.125"}}, nil)
	_, err := read(content, table.Options{})
	assert.ErrorIs(t, err, table.ErrAmbiguous)
	got, err := read(content, table.Options{Decimal: ','})
	require.NoError(t, err)
	assert.Equal(t, "y | 963 | 1125", got)
}

func TestAFormulaThatWasNeverCalculatedIsNotMissing(t *testing.T) {
	_, err := read(workbook(t, rows{{"t", "y"}, {1, 5}, {2, 6}, {3, 0}}, func(f *excelize.File) error {
		return cmp.Or(f.SetCellFormula("Sheet1", "B4", "B3+1"), f.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}))
	}), table.Options{})
	assert.ErrorContains(t, err, `line 4, column y: "formula not calculated`)
}

func TestTheSheet(t *testing.T) {
	withSecond := func(cells ...any) []byte {
		return workbook(t, rows{{"y"}, {1}, {2}}, func(f *excelize.File) error {
			_, err := f.NewSheet("Second")
			return cmp.Or(err, f.SetSheetCol("Second", "A1", &cells))
		})
	}
	got, err := read(withSecond("Notes", "none"), table.Options{})
	require.NoError(t, err)
	assert.Equal(t, "y | 1 | 2", got)

	two := withSecond("z", 3, 4)
	_, err = read(two, table.Options{})
	assert.ErrorIs(t, err, table.ErrAmbiguous)
	assert.ErrorContains(t, err, "Sheet1, Second; choose one with --sheet")
	for _, sheet := range []string{"second", "2"} {
		got, err = read(two, table.Options{Sheet: sheet})
		require.NoError(t, err)
		assert.Equal(t, "z | 3 | 4", got)
	}
	_, err = read(two, table.Options{Sheet: "3"})
	assert.ErrorContains(t, err, `no sheet "3"`)
}

// archive has one part, of which it declares any size.
func archive(t *testing.T, name, text string, size uint64) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	part, err := w.CreateRaw(&zip.FileHeader{Name: name, CompressedSize64: uint64(len(text)), UncompressedSize64: size})
	require.NoError(t, err)
	_, err = part.Write([]byte(text))
	require.NoError(t, cmp.Or(err, w.Close()))
	return b.Bytes()
}

func TestRefusals(t *testing.T) {
	good, long := workbook(t, rows{{"y"}, {1}}, nil), make([]any, 100)
	for k := range long {
		long[k] = strings.Repeat("a", 30_000)
	}
	for _, c := range []struct {
		content []byte
		want    string
	}{
		{archive(t, "xl/workbook.xml", "", 1<<40), "over the limit of 512 MiB"},
		{archive(t, "xl/workbook.xml", "more than it declares", 4), "damaged"},
		{archive(t, "data.csv", "", 0), "not an .xlsx workbook"},
		{good[:len(good)/2], "damaged"},
		{workbook(t, rows{long}, nil), "limit of 1 MiB"},
	} {
		_, err := read(c.content, table.Options{})
		assert.ErrorContains(t, err, c.want)
	}
}
