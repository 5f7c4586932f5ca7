package vm

import (
	"math"
	"sort"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// Knots are lines of a table of covariates, in order of time.
type Knots struct {
	Width   int // of a line: its time, and then the covariates
	Numbers []float64
}

func (c *compiler) covariate(n *ir.Node) ref {
	if n.IsVector() {
		c.fault = syntax.Errorf(n.Site.Pos, "the covariate %s must be read at the same time by every particle, so hold the start fixed", n.Site.Name)
	}
	return c.emit(n.Loop, instruction{code: interpolate, index: n.Index, args: c.list(n.Args...), dst: c.register(n.IsVector()), site: n.Site})
}

// interpolate is linear between knots, and holds the last value after them.
func (m *machine) interpolate(in *instruction) *Fault {
	time, width, knots := m.scalars[in.args[0]], m.Knots.Width, m.Knots.Numbers
	lines := len(knots) / width
	if lines == 0 {
		return faultAt(in.site.Pos, 0, "the row has no covariates, and the model needs %s", in.site.Name)
	}
	// A substep that starts on a knot may be a rounding short of it.
	reach := time + 1e-14*math.Abs(time) + 1e-9*math.Abs(m.Time-time)
	after := sort.Search(lines, func(k int) bool { return knots[k*width] > reach })
	if after == 0 {
		return faultAt(in.site.Pos, 0, "%s is needed at time %.12g, but the covariates begin at %.12g; give them an earlier row", in.site.Name, time, knots[0])
	}
	line := knots[(after-1)*width:]
	value := line[1+in.index]
	if after < lines {
		value += float64(max(time-line[0], 0) / (line[width] - line[0]) * (line[width+1+in.index] - value))
	}
	m.scalars[in.dst] = value
	return nil
}
