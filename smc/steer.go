package smc

import (
	"github.com/kish-smc/kish/internal/draw"
	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/smc/internal/guide"
	"github.com/kish-smc/kish/smc/internal/state"
)

// maxSteered limits the draws of a row that a guide chooses, and the numbers of the state that it
// looks at. Its work grows as their square.
const maxSteered = 64

// A stretch is some of a filter's rows, and how the model draws and weighs at each.
type stretch[S, Y any] struct {
	model   *binding[S, Y]
	axes    []axis
	entries []entry[S, Y]
	habits  []habit
}

type habit struct {
	draws  int
	singly bool  // the model must be called for one particle at a time, to tell whose draw is whose
	read   []int // the axes that the likelihood depends on
}

// columns returns the numbers of the particles, in scratch memory.
func (s *stretch[S, Y]) columns(b *Block, x []S) [][]float64 {
	columns := b.columns(len(s.axes), len(x)/s.model.width)
	for k, a := range s.axes {
		state.Column(columns[k], x[a.element:], s.model.width, a.field)
	}
	return columns
}

// move takes particles to an entry's row, with their noise from the columns.
func (s *stretch[S, Y]) move(b *Block, e *entry[S, Y], singly bool, x []S, noise [][]float64) *draw.Tape {
	tape, n, lent := &b.tape, len(x)/s.model.width, b.lent
	tape.Columns, tape.Drawn, tape.Mixed = noise, 0, false
	b.stream.Steer(tape)
	defer b.stream.Steer(nil)
	count := n
	if singly {
		count = 1
	}
	for i := 0; i < n && b.err == nil; i += count {
		b.lent = lent
		tape.Serve(i, count)
		s.model.moveBy(b, e.order, x[i*s.model.width:][:count*s.model.width:count*s.model.width])
		b.failed += i
	}
	return tape
}

// watchDraws finds how the model draws at an entry, from probeSize particles before it.
func (s *stretch[S, Y]) watchDraws(b *Block, e *entry[S, Y], before []S) (h habit) {
	draws := func(singly bool) *draw.Tape {
		x := make([]S, len(before))
		if b.Reset(e.step); e.move != initial {
			s.model.copy(x, before)
		}
		return s.move(b, e, singly, x, nil)
	}
	tape := draws(false)
	if h.singly = tape.Mixed; h.singly {
		tape = draws(true)
	}
	h.draws = min(tape.Drawn, maxSteered)
	return h
}

// steer moves particles to row t by a guide, sets out to the logs of the weights that correct
// for that, and returns how far the particles were from the guide's centre, and the noise.
func (s *stretch[S, Y]) steer(b *Block, g *guide.Guide, t int, x []S, out []float64) (before, noise [][]float64) {
	before, noise = s.columns(b, x), b.columns(s.habits[t].draws, len(out))
	for _, column := range noise {
		b.stream.FillNormal(column, 0, 1)
	}
	g.Deviate(t, before)
	g.Steer(t, before, noise, out, b.Scratch(len(out)))
	s.move(b, &s.entries[t], s.habits[t].singly, x, noise)
	return before, noise
}

func (s *stretch[S, Y]) lookAhead(b *Block, g *guide.Guide, t int, x []S, out []float64) {
	before := s.columns(b, x)
	g.Deviate(t, before)
	g.LookAhead(t, before, out, b.Scratch(len(out)))
}

// A steered is a model whose proposal and look-ahead are a guide's, at one row of a stretch.
type steered[S, Y any] struct {
	*stretch[S, Y]
	guide *guide.Guide
	row   int
}

func (s *steered[S, Y]) ProposeInit(b *Block, y Y, x []S, out []float64) { s.Propose(b, y, x, out) }

func (s *steered[S, Y]) Propose(b *Block, y Y, x []S, out []float64) {
	if s.steer(b, s.guide, s.row, x, out); s.entries[s.row].weigh && b.err == nil {
		terms := b.Scratch(len(out))
		s.model.LogLikelihood(b, y, x, terms)
		kernel.Add(out, out, terms)
	}
}

func (s *steered[S, Y]) LookAhead(b *Block, _ Y, x []S, out []float64) {
	s.lookAhead(b, s.guide, s.row, x, out)
}
