package smc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/smc/internal/state"
)

// ErrCheckpoint means that [Filter.Restore] has refused what it read: it is damaged, is from
// a newer release, or was saved with another state type or other options.
var ErrCheckpoint = errors.New("the saved filter cannot be used")

// docs/formats.md describes this format.
var savedFilter = store.Format{Magic: "KISHFILT", Version: 2, Name: "from Filter.Save"}

// Save writes the filter's state, but not its model, in a versioned and checksummed form.
// A state type without pointers is saved whole, unexported fields included. Any other needs
// the methods of [encoding.BinaryMarshaler] and [encoding.BinaryUnmarshaler]. The rows that a
// rescue could go back over are saved too, if their type is of one of those kinds.
func (f *Filter[S, Y]) Save(w io.Writer) error {
	if f.err != nil {
		return fmt.Errorf("cannot save a filter that has failed: %w", f.err)
	}
	if f.reference.set {
		return errors.New("cannot save a filter between Condition and its move")
	}
	f.noticeChanges()
	description, err := f.description(&f.model)
	if err != nil {
		return err
	}
	text, err := json.Marshal(description)
	if err != nil {
		return err
	}
	header := headerOf(&f.progress, &f.w)
	header.Seed, header.Stages, header.DescriptionBytes = f.seed, f.memory(), uint32(len(text))
	// The head has a checksum of its own, so that damage is never reported as other options.
	err = savedFilter.Write(w, func(w io.Writer) error { return cmp.Or(writeFixed(w, header), state.Write(w, text)) })
	if err != nil {
		return err
	}
	return store.WriteChecked(w, func(w io.Writer) error {
		return cmp.Or(writeCloud(w, header, &f.w, f.ancestors, f.x), writeFixed(w, f.families, f.health), f.jitterInUse().write(w), f.rescuer.write(w))
	})
}

// Restore reads what [Filter.Save] wrote, and nothing after it. The filter then goes on with
// the same bits as the saved one, whose seed it takes. Make it with the same number of
// particles and the same options, which is checked, and the same model, which is not.
// Workers may differ. If the saved filter sampled the whole state, so does this one until it is
// reset. After an error the filter is unchanged.
func (f *Filter[S, Y]) Restore(r io.Reader) error {
	if _, err := state.Fingerprint[S](); err != nil {
		return fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	if err := f.restore(r); err != nil {
		return fmt.Errorf("%w: %w", ErrCheckpoint, err)
	}
	return nil
}

func (f *Filter[S, Y]) restore(r io.Reader) error {
	var header checkpointHeader
	var text []byte
	var version uint32
	err := savedFilter.Read(r, func(r io.Reader, v uint32) (err error) {
		if version, err = v, readFixed(r, &header); err == nil {
			text, err = state.Read(text, r, int(min(header.DescriptionBytes, math.MaxInt32)))
		}
		return err
	})
	var saved description
	if err != nil {
		return err
	} else if json.Unmarshal(text, &saved) != nil {
		return store.ErrDamaged
	}
	model, err := f.bindAs(f.model.whole, saved["form"] != "")
	if err != nil {
		return err
	}
	own, _ := f.description(&model) // Restore has the fingerprint.
	if err := own.accept(saved); err != nil {
		return err
	}
	c := cloud[S]{x: f.spareX, w: f.spareW}
	f.spareX, f.spareW = nil, weights{}
	var ancestors []int32
	var bounds ranges
	var journal *rescuer[S, Y]
	err = store.ReadChecked(r, func(r io.Reader) (err error) {
		if ancestors, err = c.read(r, header, model.width); err != nil || version == 1 {
			c.families.cut(int(header.Particles))
			return err
		}
		if err = cmp.Or(c.readChecks(r), bounds.read(r, len(model.numbers))); err == nil {
			journal, err = readRescuer(r, &model)
		}
		return err
	})
	if err != nil {
		return err
	}
	f.model, f.seed, f.reference.set, f.ancestors = model, header.Seed, false, ancestors
	f.progress, f.x, f.spareX, f.w, f.spareW = c.progress, num.Resize(c.x, c.w.n*model.width), f.x, c.w, f.w
	f.recall(header.Stages)
	if f.rescuer != nil {
		if f.rescuer.restart(f); journal != nil {
			f.rescuer.journal, f.rescuer.rescueCounts = journal.journal, journal.rescueCounts
		}
	}
	if jitter := f.jitterInUse(); jitter != nil {
		*jitter = bounds
	}
	return nil
}

// jitterInUse returns the bounds of whichever regularisation the filter has, or nil.
func (f *Filter[S, Y]) jitterInUse() *ranges {
	if f.jitter != nil {
		return &f.jitter.ranges
	} else if f.rescuer != nil {
		return &f.rescuer.jitter.ranges
	}
	return nil
}
