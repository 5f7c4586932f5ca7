package smc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/smc/internal/state"
)

// ErrCheckpoint means that [Filter.Restore] has refused what it read: it is damaged, is from
// a newer release, or was saved with another state type or other options.
var ErrCheckpoint = errors.New("the saved filter cannot be used")

// Save writes the filter's state, but not its model, in a versioned and checksummed form.
// A state type without pointers is saved whole, unexported fields included. Any other needs
// the methods of [encoding.BinaryMarshaler] and [encoding.BinaryUnmarshaler].
func (f *Filter[S, Y]) Save(w io.Writer) error {
	if f.err != nil {
		return fmt.Errorf("cannot save a filter that has failed: %w", f.err)
	}
	if f.reference.set {
		return errors.New("cannot save a filter between Condition and its move")
	}
	description, err := f.description()
	if err != nil {
		return err
	}
	saved := checkpoint[S]{description: description, logw: f.w.logw, offsets: f.w.offsets, checkpointHeader: checkpointHeader{
		Seed: f.seed, Particles: int64(f.w.n), BlockSize: int64(f.w.size), NextSize: int64(f.nextSize),
		Step: int64(f.step), Updates: int64(f.updates), LogLikelihood: f.logLikelihood,
		Stages:  f.memory(),
		Started: f.started, Due: f.due, Resampled: f.resampled, Equal: f.w.equal,
	}}
	if f.w.equal { // the slices are stale
		saved.logw, saved.offsets = make([]float64, f.w.n), make([]float64, f.w.blocks())
	}
	if f.resampled {
		saved.ancestors = f.ancestors
	}
	saved.x = f.Particles()
	return saved.write(w)
}

// Restore reads what [Filter.Save] wrote, and nothing after it. The filter then goes on with
// the same bits as the saved one, whose seed it takes. Make it with the same number of
// particles and the same options, which is checked, and the same model, which is not.
// Workers may differ. After an error the filter is unchanged.
func (f *Filter[S, Y]) Restore(r io.Reader) error {
	description, err := f.description()
	if err != nil {
		return err
	}
	saved := checkpoint[S]{description: description, x: f.spareX, logw: f.spareW.logw}
	if err = saved.read(r, f.model.width); err == nil {
		err = saved.rebuild(&f.spareW)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCheckpoint, err)
	}
	f.w, f.spareW = f.spareW, f.w
	f.x, f.spareX = num.Resize(saved.x, f.w.n*f.model.width), f.x
	f.ancestors = append(f.ancestors[:0], saved.ancestors...)
	f.seed, f.reference.set = saved.Seed, false
	f.progress = progress{
		started: saved.Started, due: saved.Due, resampled: saved.Resampled, step: int(saved.Step), updates: int(saved.Updates),
		nextSize: int(saved.NextSize), logLikelihood: saved.LogLikelihood,
	}
	f.recall(saved.Stages)
	return nil
}

// rebuild works out the sums of the weights again, as the update that made them did.
func (c *checkpoint[S]) rebuild(w *weights) error {
	if c.Equal {
		w.setEqual(c.partition())
		return nil
	}
	w.resize(c.partition())
	var increments []float64
	for block, offset := range c.offsets {
		first, end := w.span(block)
		increments = append(increments[:0], c.logw[first:end]...)
		if w.setBlock(block, block, increments, nil, nil) >= 0 || !(offset <= 0) {
			return store.ErrDamaged
		}
		w.offsets[block] += offset
	}
	if math.IsInf(w.combine(), -1) {
		return store.ErrDamaged
	}
	return nil
}

// A description is what two filters must share for one to go on from the other. It leaves
// out options that are off, so that a new option does not shut out old checkpoints.
type description map[string]string

func (f *Filter[S, Y]) description() (description, error) {
	fingerprint, err := state.Fingerprint[S]()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	d := description{
		"state": fingerprint, "width": strconv.Itoa(f.model.width), "particles": strconv.Itoa(f.particles),
		"threshold": fmt.Sprint(f.threshold), "resampler": "custom",
	}
	set := func(on bool, name string, values ...any) {
		if on {
			d[name] = fmt.Sprint(values...)
		}
	}
	scheme, builtIn := f.resampler.(resample.Scheme)
	set(builtIn, "resampler", scheme)
	set(f.blockSize != 0, "block size", f.blockSize)
	set(f.proposal, "proposal", "on")
	set(f.lookAhead, "look-ahead", "on")
	for _, s := range f.active {
		name, settings := s.describe()
		d[name] = settings
	}
	return d, nil
}

func (d description) accept(saved description) error {
	// A struct of numbers lies in memory as a wide particle of the same numbers does.
	if flat, n := state.Flatten(saved["state"]); flat == d["state"] && saved["width"] == "1" {
		saved["state"], saved["width"] = flat, strconv.Itoa(n)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(d)), maps.Keys(saved))
	slices.Sort(names)
	for _, name := range names {
		if saved[name] != d[name] {
			return fmt.Errorf("it has %s %q, and this filter has %q", name, cmp.Or(saved[name], "unset"), cmp.Or(d[name], "unset"))
		}
	}
	return nil
}
