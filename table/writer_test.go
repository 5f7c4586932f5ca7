package table

import (
	"cmp"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWriter(t *testing.T) {
	for format, want := range map[Format]string{
		CSV:       "'=t,v\n'=1+1,0.1\n-007,\n\"a;=1 \"\"b\"\"\",-Inf\n'@x,1e-07\n",
		JSONLines: `{"=t":"=1+1","v":0.1}` + "\n" + `{"=t":"-007","v":null}` + "\n" + `{"=t":"a;=1 \"b\"","v":null}` + "\n" + `{"=t":"@x","v":1e-07}` + "\n",
	} {
		var out strings.Builder
		w := NewWriter(&out, format, []string{"=t", "v"})
		for i, label := range []string{"=1+1", "-007", `a;=1 "b"`, "@x"} {
			w.Cell(label)
			w.Float([]float64{0.1, math.NaN(), math.Inf(-1), 1e-7}[i])
			require.NoError(t, w.EndRow())
		}
		require.NoError(t, w.Flush())
		assert.Equal(t, want, out.String())
	}
}

func TestCellsKeepTextThatANumberWouldLose(t *testing.T) {
	for cell, want := range map[string]string{
		"02134": `"02134"`, "1E1": `"1E1"`, "+4420": `"+4420"`, "9007199254740993": `"9007199254740993"`, "01.02": `"01.02"`,
		"0": "0", "-0.50": "-0.50", "1e-05": "1e-05", "1e+20": "1e+20", "1.5E10": "1.5E10", ".5": "0.5", "1700000000000": "1700000000000",
	} {
		var out strings.Builder
		w := NewWriter(&out, JSONLines, []string{"x"})
		w.Cell(cell)
		require.NoError(t, cmp.Or(w.EndRow(), w.Flush()))
		assert.Equal(t, `{"x":`+want+"}\n", out.String())
	}
}
