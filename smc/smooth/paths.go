package smooth

import (
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/vec"
)

// Paths are equally weighted draws of the state at every row, given all the rows.
// Several goroutines may read them. States that hold pointers share what they point to
// with other paths, so do not change that.
type Paths[S any] struct {
	template  smc.Snapshot[S] // knows the state's components
	method    Method
	count     int
	frames    func() []frame[S]  // whose picks are the paths
	ess       []float64          // of each row, unless the method is Exact
	estimates []*smc.Snapshot[S] // of each row, if it is
}

// Len returns the number of paths.
func (p *Paths[S]) Len() int { return p.count }

// Rows returns the length of each path.
func (p *Paths[S]) Rows() int { return max(len(p.ess), len(p.estimates)) }

// Method returns Exact, Backward or Ancestral, whichever drew the paths.
func (p *Paths[S]) Method() Method { return p.method }

// ESS returns that of [Paths.At], without copying any state.
func (p *Paths[S]) ESS(row int) float64 {
	if p.method == Exact {
		return p.estimates[row].ESS
	}
	return p.ess[row]
}

// At returns the state of every path at one row, to summarise or plot. Its ESS counts paths
// that share a particle as one heavier path; where it is small, so is the evidence behind
// the estimate. If the method is Exact, so is its Summarize. It panics unless 0 ≤ row < Rows.
func (p *Paths[S]) At(row int) *smc.Snapshot[S] { return p.at(new(smc.Snapshot[S]), row) }

func (p *Paths[S]) at(dst *smc.Snapshot[S], row int) *smc.Snapshot[S] {
	s, f := p.template, &p.frames()[row]
	if p.method == Exact {
		s = *p.estimates[row]
	} else {
		s.Step, s.ESS = f.step, p.ess[row]
	}
	s.Particles, s.Weights = gather(dst.Particles, f.particles, f.picks, s.Width), num.Resize(dst.Weights, p.count)
	vec.Fill(s.Weights, 1/float64(p.count))
	*dst = s
	return dst
}

// Estimate is [Paths.At] for a caller that wants only ESS and Summarize, and draws no paths
// that those do not need.
func (p *Paths[S]) Estimate(row int) *smc.Snapshot[S] { return p.EstimateIn(new(smc.Snapshot[S]), row) }

// EstimateIn is [Paths.Estimate] for a loop over the rows. It may overwrite room, and return it.
func (p *Paths[S]) EstimateIn(room *smc.Snapshot[S], row int) *smc.Snapshot[S] {
	if p.method == Exact {
		return p.estimates[row]
	}
	return p.at(room, row)
}

// Path returns path number i in dst: a state for each row, or Width elements for each if
// the model is [smc.Wide]. It panics unless 0 ≤ i < Len.
func (p *Paths[S]) Path(dst []S, i int) []S {
	dst, width := dst[:0], p.template.Width
	for _, f := range p.frames() {
		dst = append(dst, f.particles[int(f.picks[i])*width:][:width]...)
	}
	return dst
}
