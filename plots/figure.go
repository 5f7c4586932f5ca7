// Package plots draws filters, tracks, weights and fits as PNG, SVG or PDF.
//
// Functions such as [Filter], [ESS] and [Track] return a [Figure], which is plain
// data: change its title or axes, or add a layer, and then call [Figure.Save].
// A [Chart] of one's own gets the same style. NaN leaves a gap, long series are
// thinned to what the page can show without losing their extremes, and labels are
// printed as they are, never read as markup. The font has Latin, Greek and Cyrillic.
// Other characters stay text in SVG, and elsewhere are boxes that show their code points.
package plots

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/kish-smc/kish/internal/store"
)

// Figure is a grid of charts. It refers to the caller's slices and never changes them.
type Figure struct {
	Title   string
	Panels  []Chart // row by row; a chart without layers leaves its cell blank
	Columns int     // default 1
	ShareX  bool    // the panels of a column have one x axis, set and labelled by the lowest

	// Width and Height are in inches, at most 1,500 square inches together. The default
	// width is 6.5, a page's text; the default height suits the number of rows.
	Width, Height float64
}

const (
	defaultWidth = 6.5
	maxArea      = 1500 // square inches: 240 MB as a PNG's pixels
)

// Save replaces the file at path, atomically, in the format that its extension
// names: .png (200 dots an inch), .svg or .pdf.
func (f Figure) Save(path string) error {
	format, err := formatOf(path)
	if err != nil {
		return err
	}
	return store.Write(path, func(w io.Writer) error { return f.Write(w, format) })
}

// Write writes the figure in a format: "png", "svg" or "pdf".
func (f Figure) Write(w io.Writer, format string) error {
	newCanvas, ok := canvases[formatName(format)]
	if !ok {
		return fmt.Errorf("unknown plot format %q: use png, svg or pdf", format)
	}
	page, err := f.layOut()
	if err != nil {
		return fmt.Errorf("cannot draw the plot: %w", err)
	}
	canvas := newCanvas(page.width, page.height)
	page.draw(canvas)
	_, err = canvas.WriteTo(w)
	return err
}

// CheckPath tells whether [Figure.Save] could write to path, so that a mistake shows
// before long work and not after it. It changes nothing.
func CheckPath(path string) error {
	if _, err := formatOf(path); err != nil {
		return err
	}
	return store.Check(path)
}

func formatOf(path string) (string, error) {
	format := formatName(filepath.Ext(path))
	if canvases[format] == nil {
		return "", fmt.Errorf("cannot tell the plot format of %q: end the name in .png, .svg or .pdf", path)
	}
	return format, nil
}

// grid returns the number of rows and columns.
func (f Figure) grid() (rows, columns int) {
	columns = max(1, min(f.Columns, len(f.Panels)))
	return (len(f.Panels) + columns - 1) / columns, columns
}

// rowWeights returns the relative height of each row, and their sum.
func (f Figure) rowWeights() (weights []float64, sum float64) {
	rows, columns := f.grid()
	weights = make([]float64, rows)
	for i, chart := range f.Panels {
		weights[i/columns] = max(weights[i/columns], positiveOr(chart.Height, 1))
	}
	for _, w := range weights {
		sum += w
	}
	return weights, sum
}

// size returns the width and height in inches.
func (f Figure) size() (width, height float64, err error) {
	if len(f.Panels) == 0 {
		return 0, 0, errors.New("the figure has no panels")
	}
	rows, columns := f.grid()
	_, sum := f.rowWeights()
	width, height = f.Width, f.Height
	if width == 0 {
		width = max(defaultWidth, 1.6*float64(columns))
	}
	if height == 0 {
		switch {
		case rows == 1 && columns == 1:
			height = max(0.56*width*sum, 2)
		case rows == 1:
			height = 2.9 * sum
		case f.ShareX:
			height = 1.1 + 1.55*sum
		default:
			height = 0.4 + 2.05*sum
		}
	}
	if !(width >= 1 && height >= 1 && width*height <= maxArea) {
		return 0, 0, fmt.Errorf("%d panels on %.4g by %.4g inches: each side must be at least 1 inch, and the area at most %d square inches",
			len(f.Panels), width, height, maxArea)
	}
	return width, height, nil
}
