package smc

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/internal/state"
)

// A journal holds a filter's latest rows, and copies of its particles at two of them, from which
// the rows can be done again. While the state may hold a constant, it goes back to the first row.
type journal[S, Y any] struct {
	journalCounts
	entries      []entry[S, Y]
	witnesses    []S // a particle for each entry
	older, newer anchor[S]
	block        *Block
	spare        []S
}

type journalCounts struct {
	First  int64   // the number of the first entry
	Period int64   // entries between anchors
	Proven float64 // how much has been spent, as health counts it, with no need of the first row
}

// An entry is one order, as it was carried out.
type entry[S, Y any] struct {
	order[Y]
	step int
	// print is what the order did to its witness. If it does something else later, the caller has
	// reused the row's memory or the model reads something that has changed, and it cannot be redone.
	print uint64
}

// An anchor is a filter as it stood before the entry of that number.
type anchor[S any] struct {
	set   bool
	entry int64
	cloud[S]
}

const (
	firstPeriod = 32
	maxEntries  = 20_000
)

func (j *journal[S, Y]) end() int64 { return j.First + int64(len(j.entries)) }

// hasStart reports whether the entries go back to the first row.
func (j *journal[S, Y]) hasStart() bool { return len(j.entries) > 0 && j.entries[0].move == initial }

// add records an order that f has carried out.
func (j *journal[S, Y]) add(f *Filter[S, Y], o order[Y]) {
	at := len(j.witnesses)
	j.witnesses = append(j.witnesses, f.x[:f.model.width]...)
	f.model.detach(j.witnesses[at:])
	j.entries = append(j.entries, entry[S, Y]{order: o, step: f.step})
	j.entries[len(j.entries)-1].print = j.print(&f.model, len(j.entries)-1)
}

// dropMeasurement has the last entry pass over a measurement that failed.
func (j *journal[S, Y]) dropMeasurement(m *binding[S, Y]) {
	last := len(j.entries) - 1
	j.entries[last].weigh = false
	j.entries[last].print = j.print(m, last)
}

func (j *journal[S, Y]) print(m *binding[S, Y], k int) (print uint64) {
	if j.block == nil {
		j.block = NewBlock(0)
	}
	e, b := &j.entries[k], j.block
	b.Reset(e.step)
	b.stream.Seed(0)
	j.spare = num.Resize(j.spare, m.width)
	if m.copy(j.spare, j.witnesses[k*m.width:]); e.move == initial {
		clear(j.spare)
	}
	out := b.Scratch(1)
	if m.moveBy(b, e.order, j.spare); e.weigh && b.err == nil {
		m.LogLikelihood(b, e.y, j.spare, out)
		print = math.Float64bits(out[0])
	}
	for _, a := range m.numbers {
		print = kernel.Hash(print, math.Float64bits(state.Get(&j.spare[a.element], a.field)))
	}
	return print
}

// since returns the entries from a number on, or nil if they cannot be redone.
func (j *journal[S, Y]) since(m *binding[S, Y], number int64) []entry[S, Y] {
	from := int(number - j.First)
	for k := from; k < len(j.entries); k++ {
		if j.print(m, k) != j.entries[k].print {
			return nil
		}
	}
	return j.entries[from:]
}

// keepUp takes an anchor when one is due, or at once, and forgets what is no longer needed.
func (j *journal[S, Y]) keepUp(f *Filter[S, Y], atOnce bool) {
	const proof = 300
	last := j.First
	if j.newer.set {
		last = j.newer.entry
	}
	if !atOnce && j.end()-last < j.Period && (j.newer.set || j.hasStart()) {
		return
	}
	if j.newer.set && (!j.older.set || last-j.older.entry >= j.Period && j.end()-last >= j.Period/2 || j.end()-j.older.entry >= 4*j.Period) {
		j.older, j.newer = j.newer, j.older
	}
	a := &j.newer
	a.set, a.entry, a.progress, a.x = true, j.end(), f.progress, num.Resize(a.x, len(f.x))
	a.w.copyFrom(&f.w)
	f.model.copy(a.x, f.x)
	if j.older.set && (!j.hasStart() || j.Proven > proof || len(j.entries) > maxEntries) {
		drop := int(j.older.entry - j.First)
		j.entries, j.witnesses = slices.Delete(j.entries, 0, drop), slices.Delete(j.witnesses, 0, drop*f.model.width)
		j.First = j.older.entry
	}
}
