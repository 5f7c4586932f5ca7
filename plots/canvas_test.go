package plots

import (
	"bytes"
	"compress/zlib"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// drawingOf returns the operators of a PDF's page, which is its first stream.
func drawingOf(t *testing.T, f Figure) string {
	_, stream, _ := bytes.Cut(encode(t, f, "pdf"), []byte("stream\n"))
	r, err := zlib.NewReader(bytes.NewReader(stream))
	require.NoError(t, err)
	operators, err := io.ReadAll(r)
	require.NoError(t, err)
	return string(operators)
}

func TestPDFColorsAreNotDarkenedByTransparency(t *testing.T) {
	band := Band{X: []float64{0, 1}, Low: []float64{0, 0}, High: []float64{1, 1}, Color: translucent(Palette(0), 0.2)}
	assert.Contains(t, drawingOf(t, chartOf(band)), "0.000 0.447 0.698 rg", "#0072B2")
}

func TestAPDFShowsTextOfAnyScript(t *testing.T) {
	titled := func(title string) string {
		return drawingOf(t, Chart{Title: title, Layers: []Layer{Line{Y: []float64{1, 2}}}}.figure())
	}
	curves := func(drawing string) int { return len(regexp.MustCompile(`(?m) c$`).FindAllString(drawing, -1)) }
	latin := titled("café")
	assert.True(t, strings.Contains(latin, "(caf\xe9)"))
	one := curves(titled("σ")) - curves(latin)
	assert.Positive(t, one)
	assert.Equal(t, 2*one, curves(titled("σσ"))-curves(latin))
}
