package plots

import (
	"fmt"
	"iter"
	"unicode"
	"unicode/utf8"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// runs splits s into stretches that the font can draw, and single characters that it lacks.
func runs(face font.Face, s string) iter.Seq2[string, bool] {
	return func(yield func(run string, lacking bool) bool) {
		start := 0
		for i := 0; i < len(s); {
			r, size := utf8.DecodeRuneInString(s[i:])
			if index, err := face.Face.GlyphIndex(nil, r); err != nil || index == 0 {
				if start < i && !yield(s[start:i], false) || !yield(s[i:i+size], true) {
					return
				}
				start = i + size
			}
			i += size
		}
		if start < len(s) {
			yield(s[start:], false)
		}
	}
}

// A character that the font lacks is drawn as browsers draw one: a box with its code point,
// in two rows of hexadecimal digits. That is about as wide as a Chinese character, so
// the layout also suits SVG, whose viewer finds a font. These sizes are in ems.
const (
	codeSize   = 0.62 // of the digits
	codePitch  = 0.43 // from one to the next
	codeMargin = 0.1  // inside the box, and between two boxes
	codeBottom = -0.24
	codeHeight = 1.16
)

func codeOf(character string) (r rune, digits string) {
	r, _ = utf8.DecodeRuneInString(character)
	if r > 0xFFFF {
		return r, fmt.Sprintf("%06X", r)
	}
	return r, fmt.Sprintf("%04X", r)
}

func runWidth(face font.Face, run string, lacking bool) vg.Length {
	if !lacking {
		return face.Width(run)
	}
	_, digits := codeOf(run)
	return face.Font.Size * (codePitch*vg.Length(len(digits)/2) + 3*codeMargin)
}

// fillText draws s on a canvas whose fill method knows only the characters of the font.
func fillText(c vg.Canvas, fill func(font.Face, vg.Point, string), face font.Face, at vg.Point, s string) {
	for run, lacking := range runs(face, s) {
		width := runWidth(face, run, lacking)
		if !lacking {
			fill(face, at, run)
		} else if r, digits := codeOf(run); !unicode.IsSpace(r) {
			fillCode(c, fill, face, at, digits, width)
		}
		at.X += width
	}
}

func fillCode(c vg.Canvas, fill func(font.Face, vg.Point, string), face font.Face, at vg.Point, digits string, width vg.Length) {
	em := face.Font.Size
	left, bottom := at.X+em*codeMargin/2, at.Y+em*codeBottom
	c.Push()
	defer c.Pop()
	c.SetLineWidth(em / 30)
	c.SetLineDash(nil, 0)
	c.Stroke(vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: left + width - em*codeMargin, Y: bottom + em*codeHeight}}.Path())
	face.Font.Size = em * codeSize
	for i, across := 0, len(digits)/2; i < len(digits); i++ {
		digit := digits[i : i+1]
		x := left + em*(codeMargin+codePitch*(vg.Length(i%across)+0.5)) - face.Width(digit)/2
		fill(face, vg.Point{X: x, Y: bottom + em*(codeMargin+(codeHeight-codeMargin)/2*vg.Length(1-i/across))}, digit)
	}
}
