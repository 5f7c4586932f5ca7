package table

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// digest reads a whole table as "names | row | row".
func digest(r *Reader) (string, error) {
	rows := []string{r.List()}
	for r.Next() {
		if err := r.RowErr(); err != nil {
			return "", err
		}
		var cells []string
		for k, c := range r.Columns() {
			var cell any = r.Text(k)
			var err error
			switch c.Kind {
			case Number:
				cell, err = r.Float(k)
			case Date:
				var stamp Stamp
				stamp, err = r.Stamp(k)
				cell = strings.TrimSuffix(stamp.UTC().Format("2006-01-02T15:04:05.999"), "T00:00:00")
			}
			if err != nil {
				return "", err
			}
			cells = append(cells, fmt.Sprint(cell))
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	return strings.Join(rows, " | "), r.Err()
}

func digestText(text string, o Options) (string, error) {
	r, err := NewReader(iotest.OneByteReader(strings.NewReader(text)), "f", o)
	if err != nil {
		return "", err
	}
	return digest(r)
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	w.Close()
	return b.String()
}

const clean = "t,y\n1,1.5\n2,-1234.25\n3,\n"

func sameAsClean() map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	return map[string]string{
		"clean":            clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"no last line end": strings.TrimSpace(clean),
		"BOM":              "\ufeff" + clean,
		"UTF-16":           utf16,
		"gzip":             gzipped(clean),
		"semicolons":       "t;y\n1;1,5\n2;-1.234,25\n3;\n",
		"tabs":             "t\ty\n1\t1.5\n2\t-1234.25\n3\tNA\n",
		"bars":             "t|y\n1|1.5\n2|-1234.25\n3|null\n",
		"single spaces":    "t y\n1 1.5\n2 -1234.25\n3 NaN\n",
		"aligned":          "  t         y\n  1      1.50\n  2  -1234.25\n  3       nan\n",
		"quotes":           "\"t\",\"y\"\n\"1\",\"1.5\"\n\"2\",\"-1,234.25\"\n\"3\",\"\"\n",
		"spaces":           "t , y \n1, 1.5\n2, -1234.25\n3, \n",
		"title":            "Report 2024\n\n" + clean,
		"padded title":     "Report,\n,\n" + clean,
		"comments":         "# Exported: 2025-03-09\n# by, \"us\nt,y\n1,1.5\n# pause\n2,-1234.25\n3,\n",
		"NumPy header":     "# " + clean,
		"fence":            "```csv\n" + clean + "```\n",
		"sep line":         "sep=,\n" + clean,
		"units":            "t,y\ns,m/s\n1,1.5\n2,-1234.25\n3,\n",
		"groups":           "Details,Values\n" + clean,
		"empty rows":       "\nt,y\n\n1,1.5\n  \n2,-1234.25\n,\n3,\n,\n\n",
		"total":            clean + "Total,-1232.75\n\n",
		"joined files":     "t,y\n1,1.5\nt,y\n2,-1234.25\n3,\n",
		"accountant":       "t,y\n1,$1.50\n2,\"(1,234.25)\"\n3,#N/A\n",
		"Fortran":          "t y\n1 1.5D+00\n2 -1.23425D+03\n3 NaN\n",
		"typography":       "t;y\n1;１,５\n2;−1\u00a0234,25\n3;n/a\n",
		"JSON Lines":       "// log\n{\"t\":1,\"y\":1.5}\n{\"y\": \"-1234.25\", \"t\": 2}\n{\"t\":3,\"y\":NaN}\n",
	}
}

func TestSpellingsGiveTheSameTable(t *testing.T) {
	for name, text := range sameAsClean() {
		for _, live := range []bool{false, true} {
			got, err := digestText(text, Options{Live: live})
			if assert.NoError(t, err, "%s, live %v", name, live) {
				assert.Equal(t, "t, y | 1 1.5 | 2 -1234.25 | 3 NaN", got, "%s, live %v", name, live)
			}
		}
	}
}

var layouts = []struct{ name, text, want string }{
	{"no header", "1,1.5\n2,2.5\n", "column1, column2 | 1 1.5 | 2 2.5"},
	{"title, no header", "Gauge\n1,1.5\n2,2.5\n", "column1, column2 | 1 1.5 | 2 2.5"},
	{"one column", "Adj Close\n1.5\n\"\"\n2\n", "Adj Close | 1.5 | NaN | 2"},
	{"one column, first missing", "y\nNA\n2\n", "y | NaN | 2"},
	{"one column, decimal commas", "logw\n0,61\n-1,5\n", "logw | 0.61 | -1.5"},
	{"one column, title", "Weights report\n\nlogw\n0.5\n1.5\n", "logw | 0.5 | 1.5"},
	{"one column, units", "logw\n-\n0.5\n1.5\n", "logw | 0.5 | 1.5"},
	{"one column, title and a short name", "Visits\nn\n5\n6\n", "n | 5 | 6"},
	{"one bare column", "1.5\n2\n", "column1 | 1.5 | 2"},
	{"pandas index", ",y\n0,1.5\n1,2.5\n", "column1, y | 0 1.5 | 1 2.5"},
	{"pandas numbering", ",0\n0,1.5\n1,2.5\n", "column1, 0 | 0 1.5 | 1 2.5"},
	{"R write.table", "\"t\" \"y\"\n\"1\" 5 1.5\n\"2\" 6 2.5\n", "column1, t, y | 1 5 1.5 | 2 6 2.5"},
	{"export details", "Exported,2025-03-09\nRows,2\nt,y\n1,5\n2,6\n3,7\n", "t, y | 1 5 | 2 6 | 3 7"},
	{"a year as title", "2024,,\nt,x,y\n1,2,3\n4,5,6\n", "t, x, y | 1 2 3 | 4 5 6"},
	{"years as names", "day,2019,2020\n1,2,3\n4,5,6\n", "day, 2019, 2020 | 1 2 3 | 4 5 6"},
	{"yfinance", "Price,Close,High\nTicker,SPY,SPY\nDate,,\n2020-01-02,1.5,2\n", "Date, Close, High | 2020-01-02 1.5 2"},
	{"yfinance, two tickers", "Price,Close,Close\nTicker,A,B\nDate,,\n2020-01-02,1.5,2\n", "Date, Close A, Close B | 2020-01-02 1.5 2"},
	{"aligned, with gaps", "t      x     Adj Close\n1      2.5   3.25\n2            4.25\n3      1.5   5.25\n", "t, x, Adj Close | 1 2.5 3.25 | 2 NaN 4.25 | 3 1.5 5.25"},
	{"spaces and a clock", "time y\n2020-01-02 10:30:00 1.5\n", "time, y | 2020-01-02T10:30:00 1.5"},
	{"text", "note,y\n\"a, \"\"b\"\"\r\nc\",1\n5\" nail; big,2\n#3,3\n", "note, y | a, \"b\"\r\nc 1 | 5\" nail; big 2 | #3 3"},
	{"notes left off", "t,y,note\n1,2\n2,3,wet\n3,4\n", "t, y, note | 1 2  | 2 3 wet | 3 4 "},
	{"a group called total", "g,w\ntotal,1\npart,2\ntotal,3\n", "g, w | total 1 | part 2 | total 3"},
	{"only text", "colour,size\nred,big\nblue,small\n", "colour, size | red big | blue small"},
	{"mark settled elsewhere", "a;b\n1.120;0,5\n963;1,5\n", "a, b | 1120 0.5 | 963 1.5"},
	{"nested JSON", `{"a\"":{"b":[1,"}"]},"y":2}` + "\n{}\n", `a", y | {"b":[1,"}"]} 2 |  NaN`},
}

func TestLayouts(t *testing.T) {
	for _, c := range layouts {
		got, err := digestText(c.text, Options{})
		if assert.NoError(t, err, c.name) {
			assert.Equal(t, c.want, got, c.name)
		}
	}
}

func TestDates(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2020-01-31": {"2020-01-31", "2020/1/31", "31/01/2020", "1/31/20", "31.01.2020", "31-01-2020", "31 Jan 2020",
			"31-JAN-20", "January 31, 2020", "Fri, 31 Jan 2020", "31st January 2020", "Jan. 31, 2020"},
		"2020-09-03": {"Sept 3, 2020", "Sept. 3rd, 2020", "3 September 2020", "3. September 2020"},
		"2020-04-01": {"2020-04", "Apr 2020", "2020Q2", "2020-Q2"},
		"2019-12-30": {"2020-W01"},
		"2020-01-31T14:30:00": {"2020-01-31T14:30:00Z", "2020-01-31 14:30", "2020-01-31 20:00:00+05:30", "20200131T143000Z",
			"2020-01-31T09:30:00-0500", "1/31/2020 2:30 pm", "2020-01-31 14:30:00 UTC", "2020-01-31 15:30:00+01",
			"2020-01-31 09:30:00 EST", "2020-01-31 16:30:00 CEST", "Fri Jan 31 14:30:00 2020", "Fri Jan 31 15:30:00 CET 2020"},
		"2020-01-06T10:00:00":    {"Mon Jan  6 10:00:00 2020"},
		"1970-01-01T14:30:00.25": {"14:30:00.250", "14:30:00,25"},
	} {
		for _, spelling := range spellings {
			got, err := digestText("d;y\n"+spelling+";1\n", Options{})
			require.NoError(t, err, spelling)
			assert.Equal(t, "d, y | "+want+" 1", got, spelling)
		}
	}
}

func TestDoubtsNameAFlagThatSettlesThem(t *testing.T) {
	for _, c := range []struct {
		text, flag string
		options    Options
		want       string
	}{
		{"d,y\n03/04/2020,1\n", "--date-order", Options{DateOrder: MonthFirst}, "d, y | 2020-03-04 1"},
		{"t;y\n1;1.120\n", "--decimal", Options{Decimal: ','}, "t, y | 1 1120"},
		{"t\ty\n1\t1,120\n", "--decimal", Options{Decimal: '.'}, "t, y | 1 1120"},
		{"Nile\n1,5\n2,6\n3,7\n4,8\n", "--separator", Options{Separator: ','}, "column1, column2 | 1 5 | 2 6 | 3 7 | 4 8"},
	} {
		_, err := digestText(c.text, Options{})
		require.ErrorIs(t, err, ErrAmbiguous, c.text)
		assert.ErrorContains(t, err, c.flag)
		got, err := digestText(c.text, c.options)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
}

func TestADayFarDownTheFileSettlesTheOrder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.csv")
	require.NoError(t, os.WriteFile(path, []byte("d,y\n"+strings.Repeat("03/04/2020,1\n", 2*sampleLines)+"13/04/2020,1\n"), 0o666))
	r, err := Open(path, Options{})
	require.NoError(t, err)
	defer r.Close()
	got, err := digest(r)
	require.NoError(t, err)
	assert.Contains(t, got, "d, y | 2020-04-03 1")
}

func TestErrorsSayWhere(t *testing.T) {
	for _, c := range [][2]string{
		{"", "f is empty"},
		{"t,y\n", "f has no rows of data"},
		{"t,y\n1,about 2\n2,3\n3,4\n", `f, line 2, column y: "about 2" is not a number`},
		{"y\nabout 2\n3\n4\n", "line 2, column y"},
		{"y\n#DIV/0!\n3\n4\n", "line 2, column y"},
		{"1,x2\n2,3\n3,4\n", "line 1, column column2"},
		{"t,y\r\n1,2\r\n2\r\n3,4\r\n", "line 3: the row has 1 cell, but the table has 2 columns"},
		{"t,y\n1,2\n2,3,5\n3,4\n", "line 3: the row has 3 cells"},
		{"t,y\n1,2\n2,\"3\n3,4\n", "line 3: a quote is not closed"},
		{"n,y\n\"a\r\nb\",1\nc,2\nd,0x10\n", "line 5, column y"},
		{"t;y\n1;1.5\n2;2.5\n3;3,5\n", "decimal mark"},
		{"t,y\n1,1.5%\n", "percentage"},
		{"t,y\n1,1e999\n", "line 2, column y"},
		{"{\"y\":1}\n{\"y\":2\n", "line 2: the line is not a whole JSON object"},
		{"[\n{\"y\":1}\n]\n", "not JSON Lines"},
		{"PK\x03\x04\x00\x00", "save it as CSV"},
		{gzipped(clean)[:25], "cut short"},
		{strings.Repeat("1,", maxColumns) + "1\n", "limit of 10,000"},
	} {
		_, err := digestText(c[0], Options{})
		assert.ErrorContains(t, err, c[1], "%.40q", c[0])
	}
	_, err := NewReader(strings.NewReader(strings.Repeat("1", 2*maxLineBytes)), "f", Options{})
	assert.ErrorContains(t, err, "line 1 is longer than the limit")
}

func TestLiveReadsNoFurtherThanTheRow(t *testing.T) {
	for _, text := range []string{"t,y\n1,2\n", "t,y\r1,2\r", "1.5\n", "Log 7\nt,id,y\n1,a,2\n", "{\"y\":1}\n", "t,x,y\n0,,\n"} {
		r, err := NewReader(io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrNoProgress)), "f", Options{Live: true})
		require.NoError(t, err, text)
		assert.True(t, r.Next(), text)
		assert.NoError(t, r.lines.err, text)
	}
}

func TestAnUnfinishedLineWaits(t *testing.T) {
	r, err := NewReader(strings.NewReader("t,y\n1,25\n2,2"), "f", Options{Growing: true})
	require.NoError(t, err)
	got, err := digest(r)
	require.NoError(t, err)
	assert.Equal(t, "t, y | 1 25", got)
	assert.Equal(t, []string{"f, line 3 has no line end yet, so it waits for the next run"}, r.Notes())
}

func BenchmarkRow(b *testing.B) {
	text := "w,value\n" + strings.Repeat("0.6134532759,-12.25\n", b.N)
	b.ResetTimer()
	b.ReportAllocs()
	r, err := NewReader(strings.NewReader(text), "f", Options{})
	require.NoError(b, err)
	for r.Next() {
		_, _ = r.Float(0)
		_, _ = r.Float(1)
	}
}
