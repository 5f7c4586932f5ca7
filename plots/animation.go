package plots

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"math"
	"path/filepath"
	"time"

	"github.com/kish-smc/kish/internal/store"
)

// Animation is a [Track] that changes, above the [ESS] of the run.
type Animation struct {
	Title  string
	Frames []Frame       // at most 1,000
	Run    Run           // only its times and ESS are drawn, and it may be empty
	X, Y   Axis          // of the scene; by default they hold every frame, labelled x and y
	Delay  time.Duration // between frames; default 100 ms, and at least 20 ms
}

// Frame is the scene at one row. Frames may share the slices of a growing path, but
// each needs its own copy of the cloud.
type Frame struct {
	Step  int // the row, from 0
	Scene Scene

	layers []Layer // drawn over the scene
}

const (
	maxFrames = 1000
	gifDPI    = 100
)

// Save replaces the file at path, whose name must end in .gif, atomically.
func (a Animation) Save(ctx context.Context, path string) error {
	if formatName(filepath.Ext(path)) != "gif" {
		return fmt.Errorf("an animation is a GIF: end the name %q in .gif", path)
	}
	return store.Write(path, func(w io.Writer) error { return a.Write(ctx, w) })
}

// Write writes a GIF that loops, resting on its last frame.
func (a Animation) Write(ctx context.Context, w io.Writer) error {
	if len(a.Frames) == 0 || len(a.Frames) > maxFrames {
		return fmt.Errorf("an animation needs 1 to %d frames, not %d; for a long run, keep every kth row", maxFrames, len(a.Frames))
	}
	if a.Delay == 0 {
		a.Delay = 100 * time.Millisecond
	}
	x, y, parts, err := a.stage()
	if err != nil {
		return err
	}
	ess, times := essChart([]Run{a.Run}), a.Run.times(len(a.Run.ESS))
	ess.Height = 0.24
	film := newFilm()
	for i, frame := range a.Frames {
		if err := ctx.Err(); err != nil {
			return err
		}
		scene := frame.Scene.chart(parts)
		scene.X, scene.Y, scene.Layers = x, y, append(scene.Layers, frame.layers...)
		figure := Figure{Title: a.Title, Panels: []Chart{scene}, Width: 6, Height: 4.6}
		if len(times) > 0 {
			if frame.Step < 0 || frame.Step >= len(times) {
				return fmt.Errorf("frame %d is at step %d, but the run has %d rows", i, frame.Step, len(times))
			}
			now := ess
			now.Layers = append(now.Layers, cursor(times[frame.Step]))
			figure.Panels, figure.Height = append(figure.Panels, now), 6.2
		}
		page, err := figure.layOut()
		if err != nil {
			return fmt.Errorf("cannot draw frame %d: %w", i, err)
		}
		canvas := newRaster(page.width, page.height, gifDPI)
		page.draw(canvas)
		film.add(canvas.Image().(*image.RGBA), a.Delay)
	}
	return film.write(w)
}

// stage returns axes that hold every frame, and which parts of a scene any frame has.
func (a Animation) stage() (x, y Axis, parts []bool, err error) {
	var xs, ys [][]float64
	parts = make([]bool, len(Scene{}.parts()))
	for _, frame := range a.Frames {
		for i, part := range frame.Scene.parts() {
			parts[i] = parts[i] || len(part.X) > 0
			xs, ys = append(xs, part.X), append(ys, part.Y)
		}
	}
	if x, err = a.X.fixed("x", xs); err != nil {
		return x, y, nil, err
	}
	y, err = a.Y.fixed("y", ys)
	return x, y, parts, err
}

// fixed returns the axis with limits that cover the series.
func (a Axis) fixed(name string, series [][]float64) (Axis, error) {
	s, err := a.covering(series, 0.03)
	if err != nil {
		return a, fmt.Errorf("%s axis: %w", name, err)
	}
	if a.Min, a.Max = s.low, s.high; a.Log {
		a.Min, a.Max = math.Pow(10, s.low), math.Pow(10, s.high)
	}
	a.Label = cmp.Or(a.Label, name)
	return a, nil
}

// cursor is the layer that marks the present on a time axis.
type cursor float64

func (c cursor) mark(*turns) (mark, error) {
	return mark{paint: func(a area) {
		if x := a.atX(float64(c)); a.x.shows(float64(c)) {
			a.fill(inkColor, box(x-0.6, a.Min.Y, x+0.6, a.Max.Y)...)
		}
	}}, nil
}
