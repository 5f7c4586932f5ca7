package table

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// readAnything reads every cell in every way, with the options that bits chooses.
func readAnything(t *testing.T, text string, bits uint8) {
	o := Options{Live: bits&1 != 0, Growing: bits&2 != 0, Header: []int{0, 0, NoHeader, 2}[bits>>2&3],
		Separator: []byte{0, 0, ',', blanks}[bits>>4&3]}
	r, err := NewReader(strings.NewReader(text), "f", o)
	if err != nil {
		return
	}
	require.NotEmpty(t, r.Columns())
	r.Sample(0)
	for line := 0; r.Next(); line = r.Line() {
		require.Greater(t, r.Line(), line)
		for k := range r.Columns() {
			_, _ = r.Float(k)
			_, _ = r.Stamp(k)
			r.Missing(k)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, text := range sameAsClean() {
		f.Add(text, uint8(0))
	}
	for i, c := range layouts {
		f.Add(c.text, uint8(i))
	}
	// Lines without a first cell, or with an empty one.
	f.Add("#\na\n1\n", uint8(3<<4))
	f.Add("x\n#\na\n1\n", uint8(3<<2|3<<4))
	f.Add("a\n,m\n,b\n1\n2\n3\n", uint8(2<<4))
	f.Fuzz(readAnything)
}

var jumbles = flag.Int("jumbles", 3000, "how many tables TestJumbledTablesAreReadOrRefused makes")

// Whole tokens reach the rules about headers far sooner than mutated bytes do.
func TestJumbledTablesAreReadOrRefused(t *testing.T) {
	cells := []string{
		"", "", "1", "2", "2.5", "1,5", "a", "y", "m", "(s)", "NA", `"`, `""`, `"a b"`, "#", "#1", "--", "Price", "Ticker", "Total",
		"2020-01-31", "10:30", "{", `{"a":1}`, "sep=", "\v",
	}
	separators := []string{",", ";", "\t", " ", "   "}
	r := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	var bits uint8
	defer func() { t.Logf("the last table: %q, %d", text.String(), bits) }()
	for range *jumbles {
		text.Reset()
		separator, width := separators[r.IntN(len(separators))], 1+r.IntN(3)
		for line := range 1 + r.IntN(6) {
			n, choices := width, cells
			if r.IntN(4) == 0 {
				n = 1 + r.IntN(4)
			}
			if r.IntN(4) < line {
				choices = cells[2:5] // Later lines are mostly numbers.
			}
			for k := range n {
				if k > 0 {
					text.WriteString(separator)
				}
				text.WriteString(choices[r.IntN(len(choices))])
			}
			text.WriteString("\n")
		}
		bits = uint8(r.Uint32())
		readAnything(t, text.String(), bits)
	}
}
