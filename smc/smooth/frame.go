package smooth

import (
	"errors"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc"
)

// A frame is the filter's particles at one row.
type frame[S any] struct {
	step      int // the filter's own count
	particles []S
	parents   []int32 // each particle's index in the frame before
	picks     []int32 // indices of particles; History and FixedLag say which
}

// A recorder steps a filter and copies out its particles.
type recorder[S, Y any] struct {
	filter  *smc.Filter[S, Y]
	cloner  smc.Cloner[S] // nil if a plain copy will do
	width   int
	indices []int
	failed  error // of a move, which leaves the filter out of step with the frames
}

func newRecorder[S, Y any](f *smc.Filter[S, Y]) recorder[S, Y] {
	cloner, _ := smc.As[smc.Cloner[S]](f.Model())
	return recorder[S, Y]{filter: f, cloner: cloner, width: smc.Width(f.Model())}
}

// step filters a row, and stores it in dst unless the filter cannot go on.
func (r *recorder[S, Y]) step(dst *frame[S], y Y) (report smc.Report, stored bool, err error) {
	report, err = r.filter.Step(y)
	if failure, ok := errors.AsType[*smc.StepError](err); err != nil && (!ok || failure.Fatal) {
		r.failed = err
		return report, false, err
	}
	dst.step = report.Step
	dst.particles = append(dst.particles[:0], r.filter.Particles()...)
	if r.cloner != nil {
		for i, x := range dst.particles {
			dst.particles[i] = r.cloner.Clone(x)
		}
	}
	r.indices = r.filter.Ancestors(r.indices)
	dst.parents = narrow(dst.parents, r.indices)
	return report, true, err
}

// narrow halves the memory of indices, which are below smc.MaxParticles.
func narrow(dst []int32, indices []int) []int32 {
	dst = num.Resize(dst, len(indices))
	for i, index := range indices {
		dst[i] = int32(index)
	}
	return dst
}

// gather returns the particles of src at the indices, in dst.
func gather[S any](dst, src []S, indices []int32, width int) []S {
	dst = num.Resize(dst, len(indices)*width)
	if width == 1 {
		for i, index := range indices {
			dst[i] = src[index]
		}
		return dst
	}
	for i, index := range indices {
		copy(dst[i*width:][:width], src[int(index)*width:])
	}
	return dst
}
