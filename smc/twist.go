package smc

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/internal/guide"
	"github.com/kish-smc/kish/smc/internal/state"
)

// A Twist steers particles by all the rows of a series, the later ones too, so that a few dozen
// give its likelihood as precisely as thousands that move blindly (Guarniero, Johansen and Lee
// 2017). It is made for one model, and serves the same with other parameters. It never changes.
type Twist[S, Y any] struct {
	entries []entry[S, Y]
	habits  []habit
	axes    []axis
	read    []int  // the axes that the likelihood depends on
	same    []bool // the row moves as the one before does
	filler  []S    // a particle, for what the axes leave out
	laplace *guide.Laplace
}

// Twist returns a twist of the filter's model for the given rows, or nil if that would not be
// safe. The moves must be linear in the state and in normal noise, and the log-likelihood concave,
// as for volatility, counts and binary data; both are tested at random states. The filter must
// sample the whole state, and not be a plain one.
func (f *Filter[S, Y]) Twist(rows []Y) *Twist[S, Y] {
	defer func() { _ = recover() }() // A model that is not linear may refuse the states that test that.
	const maxNumbers = 20_000_000    // in all the rows' matrices
	m := f.model
	if f.plainOnly || m.marginal != nil || m.absorber != nil || m.cloner != nil || len(rows) == 0 {
		return nil
	}
	t := &Twist[S, Y]{axes: numbersOf[S](m.whole, m.width)}
	if d := len(t.axes); d > maxSteered || 4*d*d*len(rows) > maxNumbers || slices.ContainsFunc(t.axes, func(a axis) bool { return !a.continuous || a.angle }) {
		return nil
	}
	for step, y := range rows {
		t.entries = append(t.entries, entry[S, Y]{order: order[Y]{y: y, move: initial + move(min(step, 1)), weigh: true}, step: step})
	}
	w := new(twisted[S, Y])
	if w.bind(t, &m); !w.examine() {
		return nil
	}
	if t.laplace = guide.NewLaplace(w, len(rows), len(t.axes), t.read); t.laplace == nil {
		return nil
	}
	return t
}

// Follow has a filter that has just been made or reset take the rows of a twist, by Step, and no
// others. At the last row its likelihood is unbiased and its particles are the filter's. Before
// that, both lean towards the rows to come. If its model is too far from the twist's, the filter
// moves blindly.
func (f *Filter[S, Y]) Follow(t *Twist[S, Y]) {
	if f.started || f.rescuer != nil || f.model.marginal != nil || f.model.width != len(t.filler) {
		panic("smc: Follow needs a filter from WithUnbiased that has taken no row, and a twist of its model")
	}
	if f.twisted == nil {
		f.twisted = new(twisted[S, Y])
	}
	w := f.twisted
	if w.bind(t, &f.model); t.laplace.Solve(&w.guide, w) && w.failed == nil {
		f.model.proposer = w
	}
}

// A twisted is a model at the rows of a twist: the guide.Concave that it is learnt from, and
// then the proposal.
type twisted[S, Y any] struct {
	stretch[S, Y]
	twist  *Twist[S, Y]
	guide  guide.Guide
	block  *Block
	x      []S
	moves  []guide.Move // by row, where it is not the same as the one before
	latest *guide.Move
	failed error
}

func (w *twisted[S, Y]) bind(t *Twist[S, Y], m *binding[S, Y]) {
	if w.block == nil {
		w.block = NewBlock(0)
	}
	w.block.stream.Seed(0)
	w.stretch, w.twist, w.failed = stretch[S, Y]{m, t.axes, t.entries, t.habits}, t, nil
	w.moves = append(w.moves, make([]guide.Move, max(len(t.entries)-len(w.moves), 0))...)
}

// fillers returns n copies of the twist's particle.
func (w *twisted[S, Y]) fillers(n int) []S {
	w.x = w.x[:0]
	for range n {
		w.x = append(w.x, w.twist.filler...)
	}
	return w.x
}

func (w *twisted[S, Y]) set(x []S, particle, k int, v float64) {
	a := &w.axes[k]
	state.Set(&x[particle*w.model.width+a.element], a.field, v)
}

// Move finds a row's move from what becomes of the origin, and of a step along each axis and noise.
func (w *twisted[S, Y]) Move(t int) *guide.Move {
	const step = 1024
	if w.twist.same[t] {
		return w.latest
	}
	b, d, noises := w.block, len(w.axes), w.habits[t].draws
	before := d * min(t, 1)
	x := w.fillers(1 + before + noises)
	b.Reset(t)
	noise := b.columns(noises, 1+before+noises)
	for j, column := range noise {
		clear(column)
		column[1+before+j] = 1
	}
	for i := range 1 + before + noises {
		for k := range d {
			if w.set(x, i, k, 0); i == k+1 && before > 0 {
				w.set(x, i, k, step)
			}
		}
	}
	if w.move(b, &w.entries[t], w.habits[t].singly, x, noise); b.err != nil {
		w.failed = b.err
	}
	m := &w.moves[t]
	if len(m.Push) != noises || len(m.Offset) != d {
		columns := slices.Collect(slices.Chunk(make([]float64, d*(1+before+noises)), d))
		*m = guide.Move{Offset: columns[0], Drift: columns[1 : 1+before], Push: columns[1+before:]}
	}
	for k, after := range w.columns(b, x) {
		m.Offset[k] = after[0]
		for j, column := range m.Drift {
			column[k] = (after[1+j] - after[0]) / step
		}
		for j, column := range m.Push {
			column[k] = after[1+before+j] - after[0]
		}
	}
	w.latest = m
	return m
}

func (w *twisted[S, Y]) Weigh(t int, read [][]float64, out []float64) bool {
	x := w.fillers(len(out))
	for j, column := range read {
		for i, v := range column {
			w.set(x, i, w.twist.read[j], v)
		}
	}
	w.block.Reset(t)
	w.model.LogLikelihood(w.block, w.entries[t].y, x, out)
	return w.block.err == nil
}

// examine takes some particles blindly through the rows, and reports whether the model is
// linear and concave wherever they go.
func (w *twisted[S, Y]) examine() bool {
	t, b, width := w.twist, NewBlock(1), w.model.width
	x, isRead := make([]S, probeSize*width), make([]bool, len(w.axes))
	t.filler, t.same = make([]S, width), make([]bool, len(w.entries))
	for row := range w.entries {
		e := &w.entries[row]
		t.habits = append(t.habits, w.watchDraws(b, e, x))
		w.habits = t.habits
		b.Reset(row)
		before, noise := w.columns(b, x), b.columns(w.habits[row].draws, probeSize)
		for _, column := range noise {
			b.stream.FillNormal(column, 0, 1)
		}
		if w.move(b, e, w.habits[row].singly, x, noise); row == 0 {
			copy(t.filler, x)
		}
		earlier, move := w.latest, w.Move(row)
		if b.err != nil || w.failed != nil || !explains(move, before, noise, w.columns(b, x)) || !w.isConcave(b, e.y, x, isRead) {
			return false
		}
		equal := func(a, b [][]float64) bool { return slices.EqualFunc(a, b, slices.Equal) }
		t.same[row] = row > 1 && slices.Equal(earlier.Offset, move.Offset) && equal(earlier.Drift, move.Drift) && equal(earlier.Push, move.Push)
	}
	for k, read := range isRead {
		if read {
			t.read = append(t.read, k)
		}
	}
	return len(t.read) > 0 && slices.ContainsFunc(t.habits, func(h habit) bool { return h.draws > 0 })
}

// explains reports whether a linear move gives the columns after from those before.
func explains(m *guide.Move, before, noise, after [][]float64) bool {
	for k, column := range after {
		for i, v := range column {
			miss, size := m.Offset[k]-v, math.Abs(m.Offset[k])+math.Abs(v)
			for j, factors := range slices.Concat(m.Drift, m.Push) {
				term := factors[k]
				if j < len(m.Drift) {
					term *= before[j][i]
				} else {
					term *= noise[j-len(m.Drift)][i]
				}
				miss, size = miss+term, size+math.Abs(term)
			}
			if !(math.Abs(miss) <= 1e-8*size) {
				return false
			}
		}
	}
	return true
}

// isConcave tries the log-likelihood half way between pairs of particles. It also notes the axes
// that change it.
func (w *twisted[S, Y]) isConcave(b *Block, y Y, x []S, isRead []bool) bool {
	columns, ends, changed := w.columns(b, x), b.Scratch(probeSize), b.Scratch(probeSize)
	w.model.LogLikelihood(b, y, x, ends)
	halfWay := func(axes ...int) {
		w.x = append(w.x[:0], x...)
		for _, k := range axes {
			for i, v := range columns[k] {
				w.set(w.x, i, k, (v+columns[k][(i+1)%probeSize])/2)
			}
		}
		w.model.LogLikelihood(b, y, w.x, changed)
	}
	all := make([]int, len(columns))
	for k := range columns {
		if all[k] = k; !isRead[k] {
			halfWay(k)
			isRead[k] = !slices.Equal(ends, changed)
		}
	}
	halfWay(all...)
	for i, middle := range changed {
		if chord := (ends[i] + ends[(i+1)%probeSize]) / 2; num.Finite(chord) && !(middle >= chord-float64(1e-9*(1+math.Abs(chord)))) {
			return false
		}
	}
	return b.err == nil
}

func (w *twisted[S, Y]) ProposeInit(b *Block, y Y, x []S, out []float64) { w.Propose(b, y, x, out) }

// Propose gives the weights the new state's look-ahead in the place of the old one's, so that
// resampling favours what the later rows will. Over the whole series they cancel.
func (w *twisted[S, Y]) Propose(b *Block, y Y, x []S, out []float64) {
	t := b.step
	before, _ := w.steer(b, &w.guide, t, x, out)
	if b.err != nil {
		return
	}
	terms, spare := b.Scratch(len(out)), b.Scratch(len(out))
	w.guide.LookAhead(t, before, terms, spare)
	kernel.Sub(out, out, terms)
	w.model.LogLikelihood(b, y, x, terms)
	if kernel.Add(out, out, terms); t+1 < len(w.entries) {
		w.lookAhead(b, &w.guide, t+1, x, terms)
		kernel.Add(out, out, terms)
	}
}
