package smooth

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc"
)

// A frame is the filter's particles at one row.
type frame[S any] struct {
	step      int // the filter's own count
	particles []S
	parents   []int32 // each particle's index in the frame before
	unmoved   bool    // the parents are 0, 1, 2, …, in memory that frames share
	room      []int32 // for other parents
	picks     []int32 // indices of particles; History and FixedLag say which
}

// A recorder steps a filter and copies out its own particles.
type recorder[S, Y any] struct {
	filter            *smc.Filter[S, Y]
	model             smc.Model[S, Y]    // that it runs
	marginal          smc.Marginal[S, Y] // the same, if it is one
	exact             bool
	cloner            smc.Cloner[S] // nil if a plain copy will do
	width, wholeWidth int
	indices           []int
	unmoved           []int32
	redone            []smc.Generation[S] // by the latest step
	failed            error               // of a move, which leaves the filter out of step with the frames
}

// start has the recorder follow a filter, and so many of the rows that a rescue does again.
func (r *recorder[S, Y]) start(f *smc.Filter[S, Y], rows int) {
	r.filter, r.exact = f, f.Inference() == smc.Solved
	if r.model, _ = f.Own(); f.Inference() != smc.Sampled {
		r.marginal = r.model.(smc.Marginal[S, Y])
	}
	r.cloner, _ = smc.As[smc.Cloner[S]](r.model)
	r.width, r.wholeWidth = smc.Width(r.model), smc.Width(f.Model())
	f.OnRescue(rows, func(redone []smc.Generation[S]) { r.redone = redone })
}

// step filters a row, and stores it in dst unless the filter cannot go on.
func (r *recorder[S, Y]) step(dst *frame[S], y Y) (report smc.Report, stored bool, err error) {
	r.redone = nil
	wasDue := r.filter.ResamplingDue()
	report, err = r.filter.Step(y)
	if failure, ok := errors.AsType[*smc.StepError](err); err != nil && (!ok || failure.Fatal) {
		r.failed = err
		return report, false, err
	}
	r.copyParticles(dst)
	if dst.step = report.Step; !r.exact {
		r.copyParents(dst, wasDue || report.Resampled || report.Rescued)
	}
	return report, true, err
}

func (r *recorder[S, Y]) copyParents(dst *frame[S], mayHaveResampled bool) {
	if mayHaveResampled {
		r.indices = r.filter.Ancestors(r.indices)
		dst.room = narrow(dst.room, r.indices)
		dst.parents, dst.unmoved = dst.room, false
		return
	}
	if len(r.unmoved) != r.filter.Len() {
		r.unmoved = identity(nil, r.filter.Len())
	}
	dst.parents, dst.unmoved = r.unmoved, true
}

func (r *recorder[S, Y]) copyParticles(dst *frame[S]) {
	_, own := r.filter.Own()
	if dst.particles = append(dst.particles[:0], own...); r.cloner != nil {
		for i, x := range dst.particles {
			dst.particles[i] = r.cloner.Clone(x)
		}
	}
}

func identity(dst []int32, n int) []int32 {
	dst = num.Resize(dst, n)
	for i := range dst {
		dst[i] = int32(i)
	}
	return dst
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
	if numbers, ok := any(dst).([]float64); ok {
		kernel.Gather(words(numbers), words(any(src).([]float64)), indices, width)
		return dst
	}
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

func words(x []float64) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(x))), len(x))
}

// keepOnly drops the particles that are in none of the lists, whose indices it corrects.
func (f *frame[S]) keepOnly(width int, lists ...[]int32) {
	kept := slices.Concat(lists...)
	slices.Sort(kept)
	kept = slices.Compact(kept)
	places := make([]int32, len(f.parents))
	for place, index := range kept {
		places[index] = int32(place)
	}
	for _, list := range lists {
		for i, index := range list {
			list[i] = places[index]
		}
	}
	f.particles, f.parents = gather(nil, f.particles, kept, width), gather(nil, f.parents, kept, 1)
}
