package plots

import (
	"bytes"
	"image/color"
	"io"
	"strings"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

const pngDPI = 200

var canvases = map[string]func(width, height vg.Length) vg.CanvasWriterTo{
	"png": func(w, h vg.Length) vg.CanvasWriterTo { return newRaster(w, h, pngDPI) },
	"svg": func(w, h vg.Length) vg.CanvasWriterTo { return svgCanvas{vgsvg.New(w, h)} },
	"pdf": func(w, h vg.Length) vg.CanvasWriterTo { return pdfCanvas{vgpdf.New(w, h)} },
}

func formatName(extension string) string {
	return strings.ToLower(strings.TrimPrefix(extension, "."))
}

type rasterCanvas struct{ vgimg.PngCanvas }

func newRaster(width, height vg.Length, dpi int) rasterCanvas {
	return rasterCanvas{vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dpi))}}
}

func (c rasterCanvas) FillString(face font.Face, at vg.Point, s string) {
	fillText(c, c.Canvas.FillString, face, at, s)
}

type svgCanvas struct{ *vgsvg.Canvas }

// WriteTo names two fonts with the same metrics as Liberation Sans, which few Macs and
// Windows machines have. A label cannot match, since its quotes are escaped.
func (c svgCanvas) WriteTo(w io.Writer) (int64, error) {
	var svg bytes.Buffer
	if _, err := c.Canvas.WriteTo(&svg); err != nil {
		return 0, err
	}
	const family = `style="font-family:Liberation Sans`
	n, err := w.Write(bytes.ReplaceAll(svg.Bytes(), []byte(family), []byte(family+",Arial,Helvetica,sans-serif")))
	return int64(n), err
}

type pdfCanvas struct{ *vgpdf.Canvas }

// SetColor undoes the premultiplied alpha, which vgpdf would write as a darker colour.
func (c pdfCanvas) SetColor(clr color.Color) {
	c.Canvas.SetColor(straightAlpha(translucent(colorOr(clr, color.Black), 1)))
}

type straightAlpha color.NRGBA

func (c straightAlpha) RGBA() (r, g, b, a uint32) {
	return uint32(c.R) * 0x101, uint32(c.G) * 0x101, uint32(c.B) * 0x101, uint32(c.A) * 0x101
}

func (c pdfCanvas) FillString(face font.Face, at vg.Point, s string) {
	fillText(c, c.fillRun, face, at, s)
}

// fillRun encodes s as Windows-1252, the only encoding that vgpdf embeds, and
// draws any other text (Greek, Cyrillic) as outlines.
func (c pdfCanvas) fillRun(face font.Face, at vg.Point, s string) {
	if encoded, err := charmap.Windows1252.NewEncoder().String(s); err == nil {
		c.Canvas.FillString(face, at, encoded)
		return
	}
	for _, r := range s {
		if path := outline(face, at, r); len(path) > 0 {
			c.Fill(path)
		}
		at.X += face.Width(string(r))
	}
}

// outline returns the shape of a character, or nothing if the font has none.
func outline(face font.Face, at vg.Point, r rune) vg.Path {
	const em = 1024
	index, err := face.Face.GlyphIndex(nil, r)
	if err != nil {
		return nil
	}
	segments, err := face.Face.LoadGlyph(nil, index, fixed.I(em), nil)
	if err != nil {
		return nil
	}
	unit := face.Font.Size / vg.Length(fixed.I(em))
	var path vg.Path
	var pen vg.Point
	for _, segment := range segments {
		var p [3]vg.Point
		for i, arg := range segment.Args {
			p[i] = vg.Point{X: at.X + vg.Length(arg.X)*unit, Y: at.Y - vg.Length(arg.Y)*unit}
		}
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(p[0])
		case sfnt.SegmentOpLineTo:
			path.Line(p[0])
		case sfnt.SegmentOpQuadTo: // PDF has cubic curves only.
			control := p[0].Scale(2.0 / 3)
			path.CubeTo(control.Add(pen.Scale(1.0/3)), control.Add(p[1].Scale(1.0/3)), p[1])
		case sfnt.SegmentOpCubeTo:
			path.CubeTo(p[0], p[1], p[2])
		}
		pen = path[len(path)-1].Pos
	}
	return path
}
