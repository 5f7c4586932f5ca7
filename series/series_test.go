package series_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

func open(text string, o series.Options) (*series.Reader, error) {
	t, err := table.NewReader(strings.NewReader(text), "f", table.Options{Growing: true})
	if err != nil {
		return nil, err
	}
	return series.New(t, series.Needs{Model: "m", Observed: []string{"y"}, UsesTime: true}, o)
}

// rest reads the remaining rows as "time dt y | …".
func rest(r *series.Reader) (string, error) {
	var rows []string
	for {
		switch row, err := r.Next(); {
		case err == nil:
			rows = append(rows, fmt.Sprintf("%.10g %.10g %.4g", row.Time, row.DT, row.Values[0]))
		case errors.Is(err, io.EOF):
			return strings.Join(rows, " | "), nil
		case !errors.Is(err, series.ErrNoRow):
			return "", err
		}
	}
}

func TestTimesAndValues(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		options series.Options
		want    string
	}{
		"years":            {text: "year,flow\n1871,5\n1873,6\n", want: "year flow: 1871 0 5 | 1873 2 6"},
		"compact dates":    {text: "date,y\n19700131,5\n19700202,6\n", want: "date y days: 30 0 5 | 32 2 6"},
		"date and time":    {text: "d,clock,y\n1970-01-02,00:00:10,5\n1970-01-02,00:01:00,6\n", want: "d y seconds: 86410 0 5 | 86460 50 6"},
		"milliseconds":     {"t,y\n1700000000000,5\n1700000002000,6\n", series.Options{TimeUnit: "ms"}, "t y seconds: 1700000000 0 5 | 1700000002 2 6"},
		"no header":        {text: "1,9\n2,8\n4,7\n5,6\n8,5\n", want: "column1 column2: 1 0 9 | 2 1 8 | 4 2 7 | 5 1 6 | 8 3 5"},
		"empty rows count": {text: "y,note\n5,a\n,\n6,b\n", want: "step y: 0 0 5 | 1 1 NaN | 2 1 6"},
		"newest first":     {"t,y\n3,6\n1,5\n", series.Options{Reverse: true}, "t y: 1 0 5 | 3 2 6"},
		"returns":          {"t,Open,Close\n1,1,100\n2,1,200\n", series.Options{Returns: true}, "t Close: 2 0 69.31"},
	} {
		r, err := open(c.text, c.options)
		require.NoError(t, err, name)
		rows, err := rest(r)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, strings.TrimSpace(r.TimeName()+" "+r.Columns()[0]+" "+r.Unit())+": "+rows, name)
		assert.Equal(t, strings.Contains(name, "date"), r.HasDates(), name)
	}
}

func TestRefusalsGiveThePlaceAndTheCure(t *testing.T) {
	for text, want := range map[string]string{
		"t,y\n1,5\n3,6\n2,7\n":              "f, line 4: time runs backwards, to t 2; sort",
		"t,y\n3,5\n2,6\n":                   "falling time order; give --reverse",
		"t,y\n1700000000,5\n1700000001,6\n": "look like Unix times.*--time-unit",
		"t,a,b\n1,2,3\n2,3,4\n":             "could be y: a, b; choose one with --column",
	} {
		r, err := open(text, series.Options{})
		if err == nil {
			_, err = rest(r)
		}
		require.Error(t, err, text)
		assert.Regexp(t, want, err.Error())
	}
}

func TestSkippingDoesNotHideAReversedTable(t *testing.T) {
	r, err := open("t,y\n3,5\n2,6\n", series.Options{Skip: true})
	require.NoError(t, err)
	_, err = rest(r)
	assert.ErrorIs(t, err, table.ErrAmbiguous)
}

func TestWhatIsKnownOfTheRowsTaken(t *testing.T) {
	r, err := open("t,true_a,y,true_b\n0,1,5,2\n1,1,5,2\n3,1,5,2\n10,3,5,4\n", series.Options{})
	require.NoError(t, err)
	var row series.Row
	for range 4 {
		row, err = r.Next()
		require.NoError(t, err)
	}
	least, most := r.RangeDT()
	assert.Equal(t, []float64{1, 2, 7}, []float64{least, r.MedianDT(), most})
	assert.Equal(t, 4.0, row.Truth[r.Truth("b")])
	assert.Equal(t, -1, r.Truth("c"))
	assert.Equal(t, "t 10 (line 5)", r.Where(row))
}

func TestResumeTakesOnlyNewRowsOfAnUnchangedTable(t *testing.T) {
	first, err := open("t,y\n1,5\n2,6\n", series.Options{})
	require.NoError(t, err)
	_, err = rest(first)
	require.NoError(t, err)
	for text, want := range map[string]string{
		"t,y\n1,5\n2,6\n5,7\n": "5 3 7",
		"t,y\n5,7\n":           "5 3 7",
		"t,y\n1,5\n2,0\n5,7\n": "the earlier rows of f are not the 2 that it has taken",
		"t,y\n1,5\n":           "it has taken 2 rows, and f now has only 1",
	} {
		r, err := open(text, series.Options{})
		require.NoError(t, err)
		if err := r.Resume(*first.State()); err != nil {
			assert.EqualError(t, err, want)
			continue
		}
		rows, err := rest(r)
		require.NoError(t, err)
		assert.Equal(t, want, rows)
	}
}
