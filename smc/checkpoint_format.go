package smc

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/smc/internal/state"
)

// docs/formats.md describes this format.
var savedFilter = store.Format{Magic: "KISHFILT", Version: 1, Name: "from Filter.Save"}

type checkpoint[S any] struct {
	checkpointHeader
	description   description
	logw, offsets []float64
	ancestors     []int32 // if Resampled
	x             []S     // if Started
}

type checkpointHeader struct {
	Seed                           uint64
	Particles, BlockSize, NextSize int64
	Step, Updates                  int64
	LogLikelihood                  float64
	Stages                         stageMemory
	Started, Due, Resampled, Equal bool
	DescriptionBytes               uint32
}

func (h *checkpointHeader) partition() partition {
	return partition{int(h.Particles), int(h.BlockSize)}
}

func (c *checkpoint[S]) write(w io.Writer) error {
	text, err := json.Marshal(c.description)
	if err != nil {
		return err
	}
	c.DescriptionBytes = uint32(len(text))
	err = savedFilter.Write(w, func(w io.Writer) error {
		return cmp.Or(binary.Write(w, binary.LittleEndian, c.checkpointHeader), state.Write(w, text))
	})
	if err != nil {
		return err
	}
	return store.WriteChecked(w, func(w io.Writer) error {
		return cmp.Or(state.Write(w, c.logw), state.Write(w, c.offsets), state.Write(w, c.ancestors), state.Write(w, c.x))
	})
}

// read fills in a checkpoint whose description says what to accept, reusing its slices. The
// head has a checksum of its own, so that damage is never reported as other options.
func (c *checkpoint[S]) read(r io.Reader, width int) error {
	var text []byte
	err := savedFilter.Read(r, func(r io.Reader, _ uint32) (err error) {
		if err = binary.Read(r, binary.LittleEndian, &c.checkpointHeader); err == nil {
			text, err = state.Read(text, r, int(min(c.DescriptionBytes, math.MaxInt32)))
		}
		return err
	})
	if err != nil {
		return err
	}
	var saved description
	if json.Unmarshal(text, &saved) != nil {
		return store.ErrDamaged
	}
	if err := c.description.accept(saved); err != nil {
		return err
	}
	return store.ReadChecked(r, func(r io.Reader) error { return c.readBody(r, width) })
}

func (c *checkpoint[S]) readBody(r io.Reader, width int) (err error) {
	if min(c.Particles, c.BlockSize, c.NextSize) < 1 || max(c.Particles, c.BlockSize, c.NextSize) > MaxParticles ||
		checkSize[S](int(max(c.Particles, c.NextSize)), width) != nil ||
		min(c.Step, c.Updates, c.Stages.Gate.All, c.Stages.Gate.InARow) < 0 || !c.Started && (c.Due || c.Resampled || !c.Equal) {
		return store.ErrDamaged
	}
	p := c.partition()
	if c.logw, err = state.Read(c.logw, r, p.n); err != nil {
		return err
	}
	if c.offsets, err = state.Read(c.offsets, r, p.blocks()); err != nil {
		return err
	}
	if c.Resampled {
		if c.ancestors, err = state.Read(c.ancestors, r, p.n); err != nil {
			return err
		}
		if slices.Min(c.ancestors) < 0 {
			return store.ErrDamaged
		}
	}
	if !c.Started {
		width = 0
	}
	c.x, err = state.Read(c.x, r, p.n*width)
	return err
}
