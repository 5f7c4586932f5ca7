package smc

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/smc/internal/state"
)

type checkpointHeader struct {
	Seed                           uint64
	Particles, BlockSize, NextSize int64
	Step, Updates                  int64
	LogLikelihood                  float64
	Stages                         stageMemory
	Started, Due, Resampled, Equal bool
	DescriptionBytes               uint32
}

func headerOf(p *progress, w *weights) checkpointHeader {
	return checkpointHeader{
		Particles: int64(w.n), BlockSize: int64(w.size), NextSize: int64(p.nextSize), Step: int64(p.step), Updates: int64(p.updates),
		LogLikelihood: p.logLikelihood, Started: p.started, Due: p.due, Resampled: p.resampled, Equal: w.equal,
	}
}

func writeFixed(w io.Writer, values ...any) (err error) {
	for _, v := range values {
		err = cmp.Or(err, binary.Write(w, binary.LittleEndian, v))
	}
	return err
}

func readFixed(r io.Reader, pointers ...any) (err error) {
	for _, p := range pointers {
		err = cmp.Or(err, binary.Read(r, binary.LittleEndian, p))
	}
	return err
}

// A cloud is weighted particles, and how far their filter had got.
type cloud[S any] struct {
	progress
	x []S
	w weights
}

func writeCloud[S any](out io.Writer, h checkpointHeader, w *weights, ancestors []int32, x []S) error {
	logw, offsets := w.logw, w.offsets
	if w.equal { // the slices are stale
		logw, offsets = make([]float64, w.n), make([]float64, w.blocks())
	}
	if !h.Resampled {
		ancestors = nil
	}
	if !h.Started {
		x = nil
	}
	return cmp.Or(state.Write(out, logw), state.Write(out, offsets), state.Write(out, ancestors), state.Write(out, x))
}

// read reuses the cloud's memory, and takes more only as the data arrives.
func (c *cloud[S]) read(r io.Reader, h checkpointHeader, width int) (ancestors []int32, err error) {
	if min(h.Particles, h.BlockSize, h.NextSize) < 1 || max(h.Particles, h.BlockSize, h.NextSize) > MaxParticles ||
		checkSize[S](int(max(h.Particles, h.NextSize)), width) != nil ||
		min(h.Step, h.Updates, h.Stages.Gate.All, h.Stages.Gate.InARow) < 0 || !h.Started && (h.Due || h.Resampled || !h.Equal) {
		return nil, store.ErrDamaged
	}
	c.progress = progress{
		started: h.Started, due: h.Due, resampled: h.Resampled, step: int(h.Step), updates: int(h.Updates),
		nextSize: int(h.NextSize), logLikelihood: h.LogLikelihood,
	}
	p := partition{int(h.Particles), int(h.BlockSize)}
	logw, err := state.Read(c.w.logw, r, p.n)
	if err != nil {
		return nil, err
	}
	offsets, err := state.Read[float64](nil, r, p.blocks())
	if err == nil && h.Resampled {
		if ancestors, err = state.Read[int32](nil, r, p.n); err == nil && slices.Min(ancestors) < 0 {
			err = store.ErrDamaged
		}
	}
	if !h.Started {
		width = 0
	}
	if err == nil {
		c.x, err = state.Read(c.x, r, p.n*width)
	}
	if err != nil {
		return nil, err
	} else if c.w.setEqual(p); h.Equal {
		return ancestors, nil
	}
	// The sums of the weights are worked out again, as the update that made them did.
	var increments []float64
	for block, offset := range offsets {
		first, end := p.span(block)
		increments = append(increments[:0], logw[first:end]...)
		if c.w.setBlock(block, block, increments, nil, nil) >= 0 || !(offset <= 0) {
			return nil, store.ErrDamaged
		}
		c.w.offsets[block] += offset
	}
	if math.IsInf(c.w.combine(), -1) {
		return nil, store.ErrDamaged
	}
	return ancestors, nil
}

func (c *cloud[S]) readChecks(r io.Reader) error {
	g, h := &c.families, &c.health
	if err := readFixed(r, g, h); err != nil {
		return err
	}
	if g.Count < 1 || g.Count > maxFamilies || g.Ends[0] < 0 || !slices.IsSorted(g.Ends[:g.Count]) || h.Cause < 0 || Cause(h.Cause) > Unexplained {
		return store.ErrDamaged
	} else if int(g.Ends[g.Count-1]) != c.w.n {
		g.cut(c.w.n) // a filter that does not watch itself leaves them behind
	}
	return nil
}

func (b *ranges) write(w io.Writer) error {
	if b == nil {
		b = new(ranges)
	}
	return cmp.Or(writeFixed(w, uint32(len(*b))), state.Write(w, *b))
}

func (b *ranges) read(r io.Reader, numbers int) (err error) {
	var count uint32
	if err = readFixed(r, &count); err == nil && count != 0 && int(count) != numbers {
		return store.ErrDamaged
	} else if err == nil {
		*b, err = state.Read(*b, r, int(count))
	}
	return err
}

type savedEntry struct {
	Step          int64
	Print         uint64
	Move          move
	Weigh, Guided bool
}

func (r *rescuer[S, Y]) write(w io.Writer) error {
	_, unsaveable := state.Fingerprint[Y]()
	if r == nil || unsaveable != nil {
		return writeFixed(w, false)
	}
	entries, rows := make([]savedEntry, len(r.entries)), make([]Y, len(r.entries))
	for k, e := range r.entries {
		entries[k], rows[k] = savedEntry{int64(e.step), e.print, e.move, e.weigh, e.guided}, e.y
	}
	err := cmp.Or(writeFixed(w, true, r.journalCounts, r.rescueCounts, uint32(len(entries)), entries), state.Write(w, rows), state.Write(w, r.witnesses))
	for _, a := range []*anchor[S]{&r.older, &r.newer} {
		if err = cmp.Or(err, writeFixed(w, a.set)); a.set {
			header := headerOf(&a.progress, &a.w)
			header.Resampled = false
			err = cmp.Or(err, writeFixed(w, a.entry, header), writeCloud(w, header, &a.w, nil, a.x), writeFixed(w, a.families, a.health))
		}
	}
	return err
}

// readRescuer returns nil if none was saved.
func readRescuer[S, Y any](in io.Reader, m *binding[S, Y]) (*rescuer[S, Y], error) {
	var saved bool
	if err := readFixed(in, &saved); err != nil || !saved {
		return nil, err
	}
	var count uint32
	r := new(rescuer[S, Y])
	if err := readFixed(in, &r.journalCounts, &r.rescueCounts, &count); err != nil || count > 4*maxEntries || r.Period < 1 || r.Failures < 0 {
		return nil, cmp.Or(err, store.ErrDamaged)
	}
	entries := make([]savedEntry, count)
	err := readFixed(in, entries)
	rows, rowsErr := state.Read[Y](nil, in, len(entries))
	if err = cmp.Or(err, rowsErr); err != nil {
		return nil, err
	}
	for k, e := range entries {
		r.entries = append(r.entries, entry[S, Y]{order[Y]{rows[k], min(e.Move, transition), e.Weigh, e.Guided}, int(e.Step), e.Print})
	}
	r.witnesses, err = state.Read[S](nil, in, len(entries)*m.width)
	for _, a := range []*anchor[S]{&r.older, &r.newer} {
		var header checkpointHeader
		if err = cmp.Or(err, readFixed(in, &a.set)); err != nil || !a.set {
			continue
		} else if err = readFixed(in, &a.entry, &header); err == nil && (a.entry < r.First || a.entry > r.end()) {
			err = store.ErrDamaged
		} else if err == nil {
			_, err = a.read(in, header, m.width)
			err = cmp.Or(err, a.readChecks(in))
		}
	}
	return r, err
}
