package draw

import (
	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

// A Tape stands in for a generator's normal draws, so that an algorithm can choose a model's
// noise without knowing the model. Column k holds the k-th draw of every particle. Draws past
// the last column come from the generator.
//
// A call for one particle may draw in any way. A call for several is served only while it
// draws one number for each of them at a time, since nothing else says whose draw is whose.
type Tape struct {
	Columns [][]float64
	Drawn   int  // the most draws that a particle has asked for
	Mixed   bool // some draws could not be told apart, and came from the generator

	first, count, next int
	buffer             []float64
}

// Serve readies the tape for a call on so many particles, from the given one.
func (t *Tape) Serve(first, count int) { t.first, t.count, t.next = first, count, 0 }

// Normals lends the next rows·width draws, which are width for each of rows particles.
func (t *Tape) Normals(g *kernel.Generator, rows, width int) []float64 {
	t.buffer = num.Resize(t.buffer, rows*width)
	if t.count == 1 {
		rows, width = 1, rows*width
	}
	t.Mixed = t.Mixed || rows != t.count
	for k := range width {
		if rows != t.count || t.next >= len(t.Columns) {
			for i := range rows {
				t.buffer[i*width+k] = g.Normal()
			}
		} else if column := t.Columns[t.next][t.first:][:rows]; width == 1 {
			copy(t.buffer, column)
		} else {
			for i, v := range column {
				t.buffer[i*width+k] = v
			}
		}
		if rows == t.count {
			t.next++
		}
	}
	t.Drawn = max(t.Drawn, t.next)
	return t.buffer
}

// Uniforms is like Normals, with each draw turned into one from (0, 1).
func (t *Tape) Uniforms(g *kernel.Generator, n int) []float64 {
	u := t.Normals(g, n, 1)
	kernel.NormalCDF(u, u)
	for i, p := range u {
		u[i] = min(max(p, 0x1p-1022), 1-0x1p-53)
	}
	return u
}
