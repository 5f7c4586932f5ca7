package table

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestColumnsAndCells(t *testing.T) {
	r, err := NewReader(strings.NewReader("site,Adj Close,n\n\"New  York\",NA,1\nRome,2.5,2\nOslo,1,3,4\n"), "f", Options{})
	require.NoError(t, err)
	assert.True(t, r.Named())
	assert.Equal(t, []int{1, 2}, r.Numbers())
	assert.Equal(t, []string{"1", "2"}, r.Sample(2)[:2])
	for name, want := range map[string]int{"adj_close": 1, "3": 2} {
		k, err := r.Column(name, "--value")
		require.NoError(t, err)
		assert.Equal(t, want, k, name)
	}
	_, err = r.Column("4", "--value")
	assert.EqualError(t, err, `f has no column "4" for --value; its columns are site, Adj Close, n`)

	require.True(t, r.Next())
	assert.Equal(t, "New York", r.Label(0))
	assert.Equal(t, []bool{true, false}, []bool{r.Missing(1), r.Missing(2)})
	assert.NoError(t, r.RowErr())
	require.True(t, r.Next())
	require.True(t, r.Next())
	assert.ErrorContains(t, r.RowErr(), "f, line 4")
}

func TestTheSeparatorSettlesALoneMark(t *testing.T) {
	for text, want := range map[string]string{
		"t,y\n1,1.234\n":   "1.234",
		"t\ty\n1\t1.234\n": "1.234",
	} {
		got, err := digestText(text, Options{})
		require.NoError(t, err, text)
		assert.Equal(t, "t, y | 1 "+want, got, text)
	}
}

func TestARuleUnderTheHeaderIsNoRow(t *testing.T) {
	for _, text := range []string{"t  y\n-- ---\n1  1.5\n2  2.5\n", "t,y\n====\n1,1.5\n2,2.5\n", "t|y\n--+--\n1|1.5\n2|2.5\n"} {
		got, err := digestText(text, Options{})
		require.NoError(t, err, text)
		assert.Equal(t, "t, y | 1 1.5 | 2 2.5", got, text)
	}
}

func TestATruncatedArchiveIsNotAShorterTable(t *testing.T) {
	whole := gzipped("y\n" + strings.Repeat("1.5\n", 100_000))
	_, err := digestText(whole[:len(whole)-20], Options{})
	assert.ErrorContains(t, err, "cut short")
}
