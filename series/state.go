package series

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/store"
)

// A State is all that a [Reader] remembers of the rows that it has taken. To go on later,
// keep it with encoding/json, and give it to [Reader.Resume].
type State struct {
	Key     string `json:"key,omitempty"`
	Rows    int    `json:"rows"`
	Lines   int    `json:"lines"`            // of the table that those came from
	Absent  int    `json:"absent,omitempty"` // rows that the table lacked
	Skipped int    `json:"skipped"`          // rows that could not be read

	// Of the observed values:
	Present   int `json:"present"`
	Zeros     int `json:"zeros"`
	Negatives int `json:"negatives"`

	memory
}

type memory struct {
	position
	Whole mark `json:"whole"` // every line taken
	Part  mark `json:"part"`  // those from the latest input alone

	Rhythm  rhythm    `json:"rhythm,omitzero"`
	Early   []instant `json:"early,omitempty"` // the first times, until they have settled the rhythm
	Settled bool      `json:"settled,omitempty"`

	Gaps     gaps        `json:"gaps"`
	MonthDay monthDay    `json:"month_day"`
	WeekDays weekDays    `json:"week_days,omitzero"`
	Squares  store.Float `json:"squares"`
}

// RootMeanSquare returns the typical size of the observed values.
func (s *State) RootMeanSquare() float64 { return math.Sqrt(float64(s.Squares) / float64(s.Present)) }

// A position is what the next row depends on.
type position struct {
	steps, taken int // State.Rows and State.Lines

	Timed   bool        `json:"timed"` // Last is set
	Rose    bool        `json:"rose"`  // time has moved forward
	Last    instant     `json:"last"`
	Gap     float64     `json:"gap,omitempty"`     // the latest that was not 0
	Untimed int         `json:"untimed,omitempty"` // rows since Last without a time of their own
	Filled  int         `json:"filled,omitempty"`  // absent rows
	Filling bool        `json:"filling,omitempty"` // Last is the time of one
	Labels  examples    `json:"labels,omitzero"`
	Price   store.Float `json:"price"`
	Inputs  []float64   `json:"inputs"`
}

// A mark recognises a run of lines by what was read from them.
type mark struct {
	Lines int    `json:"lines"`
	First uint32 `json:"first"` // the checksum after one line
	Sum   uint32 `json:"sum"`
}

func (m *mark) add(text []byte) {
	if m.Sum = crc32.Update(m.Sum, crc32.IEEETable, text); m.Lines == 0 {
		m.First = m.Sum
	}
	m.Lines++
}

// digest returns what a mark takes of an entry. It is valid until the next call.
func (r *Reader) digest(e *entry) []byte {
	text := append(r.scratch[:0], e.label...)
	for _, v := range e.values {
		if math.IsNaN(v) {
			v = math.Inf(1) // NaN has many bit patterns, and no value is infinite.
		}
		text = binary.LittleEndian.AppendUint64(text, math.Float64bits(v))
	}
	r.scratch = text
	return text
}

// remember notes a line that has been converted.
func (r *Reader) remember(e *entry) {
	s, text := &r.state, r.digest(e)
	s.Whole.add(text)
	s.Part.add(text)
	if !e.timed || s.Settled {
		return
	}
	at := s.Last
	if s.Untimed > 0 {
		at = e.at // It went back.
	}
	if s.Early == nil {
		s.Early = make([]instant, 0, min(len(r.ahead), window))
	}
	if s.Early = append(s.Early, at); len(s.Early) >= window {
		s.Early, s.Settled = nil, true
	}
}

func (s *State) count(row Row, observed int) {
	if s.Rows > 1 && s.Timed && row.Err == nil {
		s.Gaps.add(row.DT)
	}
	for _, v := range row.Values[:observed] {
		if math.IsNaN(v) {
			continue
		}
		s.Present++
		s.Squares += store.Float(v * v)
		if v == 0 {
			s.Zeros++
		} else if v < 0 {
			s.Negatives++
		}
	}
}

// State returns the live state, which the caller must not change.
func (r *Reader) State() *State { return &r.state }

// Resume goes on from a saved state. It passes over the lines already taken, unless the
// table is not a growing file or its times are all later, when its rows are new. For
// several series, use [Panel.Resume].
func (r *Reader) Resume(saved State) error {
	if r.key >= 0 {
		saved.Key = r.state.Key
	}
	return r.panel.Resume([]State{saved})
}

func (r *Reader) restore(saved State) error {
	if saved.Rows < 0 || saved.Lines < 0 || saved.Lines > 0 && len(saved.Inputs) != len(r.needs.Inputs) || !saved.Gaps.valid() ||
		!saved.Rhythm.valid() || saved.Untimed < 0 || len(saved.Early) >= window {
		return errors.New("it is damaged")
	}
	saved.steps, saved.taken = saved.Rows, saved.Lines
	saved.Early, saved.Gaps.Counts = slices.Clone(saved.Early), maps.Clone(saved.Gaps.Counts)
	if r.state, r.judged, r.clock.moved = saved, -1, true; saved.Timed && !saved.Settled && saved.Early == nil {
		r.upgrade()
	}
	return nil
}

// upgrade gives a rhythm to a state of version 1, which kept only the counts of the gaps.
func (r *Reader) upgrade() {
	const overAWeek = 8
	if s := &r.state; s.Rows >= overAWeek && !r.Uneven() && r.MedianDT() > 0 {
		s.Rhythm, s.Settled = rhythm{Step: r.MedianDT() * r.clock.divisor}, true
	} else {
		s.Early = []instant{s.Last}
	}
}

func (r *Reader) isAllLater() bool {
	return r.state.Timed && len(r.ahead) > 0 && r.ahead[0].timed && r.ahead[0].after(r.state.Last, true).minus(r.state.Last) > 0
}

// A replay passes over the lines that an earlier run took.
type replay struct {
	want, got mark
	last      instant // the latest time among them
	labels    examples
}

func (p *replay) isOver() bool { return p.got.Lines >= p.want.Lines }

// passOver drops what it can of the lines ahead, and reports whether that was all.
func (p *replay) passOver(r *Reader) bool {
	for s := &r.state; !p.isOver() && len(r.ahead) > 0; r.drop() {
		e := &r.ahead[0]
		if p.got.add(r.digest(e)); p.got.Lines == 1 && p.got.First == s.Part.First && p.got.First != s.Whole.First {
			p.want = s.Part
		}
		if at := e.after(p.last, p.labels.Last != ""); e.timed && (p.labels.Last == "" || at.minus(p.last) >= 0) {
			p.last = at
			p.labels.add(e.label)
		}
	}
	return p.isOver()
}

func (p *replay) check(r *Reader) error {
	name := r.table.Name()
	if r.key >= 0 {
		name = fmt.Sprintf("%s %.40s in %s", r.keyName(), r.state.Key, name)
	}
	switch s := &r.state; {
	case !p.isOver() && r.end() != io.EOF:
		return r.ended
	case !p.isOver() && p.got.First == p.want.First:
		return fmt.Errorf("it has taken %d rows, and %s now has only %d", p.want.Lines, name, p.got.Lines)
	case p.got != p.want:
		return fmt.Errorf("the earlier rows of %s are not the %d that it has taken", name, p.want.Lines)
	case s.Labels.Last == "" && p.labels.Last != "": // Version 1 kept none, and put some years in another century.
		if s.Labels, s.Last = p.labels, p.last; !s.Settled {
			s.Early = []instant{s.Last}
		}
	}
	return nil
}
