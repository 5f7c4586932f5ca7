package plots

import (
	"image/color"
	"math"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// palette is Okabe and Ito's, which colour-blind readers can tell apart, without its yellow.
var palette = []color.NRGBA{
	{0x00, 0x72, 0xB2, 0xFF}, {0xD5, 0x5E, 0x00, 0xFF}, {0x00, 0x9E, 0x73, 0xFF}, {0xCC, 0x79, 0xA7, 0xFF},
	{0xE6, 0x9F, 0x00, 0xFF}, {0x56, 0xB4, 0xE9, 0xFF}, {0x44, 0x44, 0x44, 0xFF},
}

// Palette returns colour i of the house style: blue, vermilion, green, purple, orange,
// sky blue, grey, and then round again.
func Palette(i int) color.Color {
	n := len(palette)
	return palette[(i%n+n)%n]
}

var (
	inkColor   = color.Gray{Y: 0x20}
	guideColor = color.Gray{Y: 0x55}
	dataColor  = color.Gray{Y: 0x8C}

	axisStyle = draw.LineStyle{Color: guideColor, Width: 0.6}
	gridStyle = draw.LineStyle{Color: color.Gray{Y: 0xEA}, Width: 0.5}
	dashes    = []vg.Length{4, 2.5}
)

// Sizes of text, in points.
const (
	figureTitleSize vg.Length = 11
	titleSize       vg.Length = 9.5
	labelSize       vg.Length = 9
	smallSize       vg.Length = 8
)

func colorOr(c, fallback color.Color) color.Color {
	if c == nil {
		return fallback
	}
	return c
}

func positiveOr(v, fallback float64) float64 {
	if v > 0 && !math.IsInf(v, 1) {
		return v
	}
	return fallback
}

func translucent(c color.Color, opacity float64) color.NRGBA {
	plain := color.NRGBAModel.Convert(c).(color.NRGBA)
	plain.A = uint8(float64(plain.A) * opacity)
	return plain
}

func typeface(size vg.Length) font.Face {
	// Importing plot is what puts the Liberation fonts in this cache.
	return plot.DefaultTextHandler.Cache().Lookup(font.Font{Typeface: "Liberation", Variant: "Sans"}, size)
}

func textWidth(s string, size vg.Length) (width vg.Length) {
	face := typeface(size)
	for run, lacking := range runs(face, s) {
		width += runWidth(face, run, lacking)
	}
	return width
}

// shorten makes s one printable line no wider than room. XML forbids most control characters.
func shorten(s string, size, room vg.Length) string {
	const longest = 400 // characters: more than any page holds
	var runes []rune
	for _, r := range s {
		if len(runes) == longest {
			break
		}
		if !unicode.IsGraphic(r) {
			r = ' '
		}
		runes = append(runes, r)
	}
	s = strings.TrimSpace(string(runes))
	for len(runes) > 0 && textWidth(s, size) > room {
		runes = runes[:len(runes)-1]
		s = string(runes) + "…"
	}
	return s
}

// Where a text's anchor is, as a share of its width.
const (
	alignLeft   = 0
	alignCenter = 0.5
	alignRight  = 1
)

// writeText draws s with its baseline at y.
func writeText(c vg.Canvas, s string, size, x, y, align vg.Length) {
	if s == "" {
		return
	}
	c.SetColor(inkColor)
	c.FillString(typeface(size), vg.Point{X: x - align*textWidth(s, size), Y: y}, s)
}
