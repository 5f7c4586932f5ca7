package smc

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/kish-smc/kish/smc/internal/state"
)

// docs/formats.md describes this format.
const (
	checkpointMagic   = "KISHFILT"
	checkpointVersion = 1
)

var errDamaged = fmt.Errorf("%w: it is damaged or cut short", ErrCheckpoint)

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
	Gated, GatedInARow             int64
	Averaged, Slow, Fast           float64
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
	head := binary.LittleEndian.AppendUint32([]byte(checkpointMagic), checkpointVersion)
	if head, err = binary.Append(head, binary.LittleEndian, c.checkpointHeader); err != nil {
		return err
	}
	head = append(head, text...)
	if _, err := w.Write(binary.LittleEndian.AppendUint32(head, crc32.ChecksumIEEE(head))); err != nil {
		return err
	}
	checksum := crc32.NewIEEE()
	body := io.MultiWriter(w, checksum)
	for _, write := range []func() error{
		func() error { return state.Write(body, c.logw) },
		func() error { return state.Write(body, c.offsets) },
		func() error { return state.Write(body, c.ancestors) },
		func() error { return state.Write(body, c.x) },
	} {
		if err := write(); err != nil {
			return err
		}
	}
	return binary.Write(w, binary.LittleEndian, checksum.Sum32())
}

// read fills in a checkpoint whose description says what to accept, reusing its slices.
func (c *checkpoint[S]) read(r io.Reader, width int) error {
	err := c.readHead(r)
	if err == nil {
		err = c.readBody(r, width)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errDamaged
	}
	return err
}

// The head has a checksum of its own, so that damage is never reported as other options.
func (c *checkpoint[S]) readHead(r io.Reader) error {
	checksum := crc32.NewIEEE()
	head := io.TeeReader(r, checksum)
	var prefix [len(checkpointMagic) + 4]byte
	if _, err := io.ReadFull(head, prefix[:]); err != nil {
		return err
	}
	if string(prefix[:len(checkpointMagic)]) != checkpointMagic {
		return fmt.Errorf("%w: it is damaged, or was not written by Filter.Save", ErrCheckpoint)
	}
	if version := binary.LittleEndian.Uint32(prefix[len(checkpointMagic):]); version > checkpointVersion {
		return fmt.Errorf("%w: it has format version %d, and this release reads up to %d", ErrCheckpoint, version, checkpointVersion)
	}
	if err := binary.Read(head, binary.LittleEndian, &c.checkpointHeader); err != nil {
		return err
	}
	text, err := state.Read[byte](nil, head, int(min(c.DescriptionBytes, math.MaxInt32)))
	if err != nil {
		return err
	}
	if err := verify(r, checksum); err != nil {
		return err
	}
	var saved description
	if json.Unmarshal(text, &saved) != nil {
		return errDamaged
	}
	return c.description.accept(saved)
}

func (c *checkpoint[S]) readBody(r io.Reader, width int) (err error) {
	if min(c.Particles, c.BlockSize, c.NextSize) < 1 || max(c.Particles, c.BlockSize, c.NextSize) > MaxParticles ||
		checkSize[S](int(max(c.Particles, c.NextSize)), width) != nil ||
		min(c.Step, c.Updates, c.Gated, c.GatedInARow) < 0 || !c.Started && (c.Due || c.Resampled || !c.Equal) {
		return errDamaged
	}
	checksum := crc32.NewIEEE()
	body, p := io.TeeReader(r, checksum), c.partition()
	if c.logw, err = state.Read(c.logw, body, p.n); err != nil {
		return err
	}
	if c.offsets, err = state.Read(c.offsets, body, p.blocks()); err != nil {
		return err
	}
	if c.Resampled {
		if c.ancestors, err = state.Read(c.ancestors, body, p.n); err != nil {
			return err
		}
		if slices.Min(c.ancestors) < 0 {
			return errDamaged
		}
	}
	if !c.Started {
		width = 0
	}
	if c.x, err = state.Read(c.x, body, p.n*width); err != nil {
		return err
	}
	return verify(r, checksum)
}

func verify(r io.Reader, checksum hash.Hash32) error {
	var want uint32
	if err := binary.Read(r, binary.LittleEndian, &want); err != nil {
		return err
	}
	if checksum.Sum32() != want {
		return errDamaged
	}
	return nil
}
