package plots

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
)

func TestLabelsThatTheFontLacksStayApart(t *testing.T) {
	for place, figure := range map[string]func(label string) Figure{
		"title": func(s string) Figure { return Chart{Title: s, Layers: []Layer{Line{Y: []float64{1}}}}.figure() },
		"y axis": func(s string) Figure {
			return Chart{Y: Axis{Label: s}, Layers: []Layer{Line{Y: []float64{1}}}}.figure()
		},
		"legend": func(s string) Figure { return chartOf(Line{Name: s, Y: []float64{1}}) },
	} {
		osaka, tokyo := figure("大阪"), figure("東京")
		osaka.Width, tokyo.Width = 2, 2
		assert.Contains(t, textsOf(t, osaka), "大阪", place)
		assert.NotEqual(t, encode(t, osaka, "png"), encode(t, tokyo, "png"), place)
	}
}

// A PDF holds the time and a subset of the font, so two of them differ in any case.
func TestPDFDrawsWhatTheFontLacks(t *testing.T) {
	size := func(s string) int {
		c := canvases["pdf"](100, 100)
		c.FillString(typeface(10), vg.Point{}, s)
		n, err := c.WriteTo(io.Discard)
		assert.NoError(t, err)
		return int(n)
	}
	assert.Greater(t, size("x大阪東京서울"), size("x大大大大大大")+50)
}

func TestCodePointsAreDrawnInReadingOrder(t *testing.T) {
	var drawn []string
	var places []vg.Point
	fill := func(_ font.Face, at vg.Point, s string) { drawn, places = append(drawn, s), append(places, at) }
	fillText(new(recorder.Canvas), fill, typeface(10), vg.Point{}, "Łé大\u3000😀Ж")
	assert.Equal(t, []string{"Łé", "5", "9", "2", "7", "0", "1", "F", "6", "0", "0", "Ж"}, drawn)
	assert.True(t, places[1].X < places[2].X && places[1].Y == places[2].Y && places[3].Y < places[1].Y)
	assert.InDelta(t, float64(textWidth("Łé大\u3000😀", 10)), float64(places[11].X), 1e-9)
	assert.GreaterOrEqual(t, textWidth("大", 10), vg.Length(10), "an SVG's viewer needs an em")
}
