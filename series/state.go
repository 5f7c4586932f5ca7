package series

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/kish-smc/kish/internal/store"
)

// State is all that a Reader remembers of the rows it has taken. Checkpoints hold it.
type State struct {
	Position
	Whole Mark `json:"whole"` // every line taken
	Part  Mark `json:"part"`  // those from the latest input alone

	Gaps     Gaps     `json:"gaps"`
	MonthDay MonthDay `json:"month_day"`
	Skipped  int      `json:"skipped"`

	// Of the observed values:
	Present   int         `json:"present"`
	Zeros     int         `json:"zeros"`
	Negatives int         `json:"negatives"`
	Squares   store.Float `json:"squares"`
}

// Position is what the next row depends on.
type Position struct {
	Lines  int         `json:"lines"`
	Rows   int         `json:"rows"`
	Timed  bool        `json:"timed"` // Last is set
	Rose   bool        `json:"rose"`  // time has moved forward
	Last   Instant     `json:"last"`
	Price  store.Float `json:"price"`
	Inputs []float64   `json:"inputs"`
}

// Mark recognises a run of lines by what was read from them.
type Mark struct {
	Lines int    `json:"lines"`
	First uint32 `json:"first"` // the checksum after one line
	Sum   uint32 `json:"sum"`
}

func (m *Mark) add(e entry) {
	text := append(make([]byte, 0, 64), e.label...)
	for _, values := range [][]float64{e.values, e.truth} {
		for _, v := range values {
			if math.IsNaN(v) {
				v = math.Inf(1) // NaN has many bit patterns, and no value is infinite.
			}
			text = binary.LittleEndian.AppendUint64(text, math.Float64bits(v))
		}
	}
	if m.Sum = crc32.Update(m.Sum, crc32.IEEETable, text); m.Lines == 0 {
		m.First = m.Sum
	}
	m.Lines++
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
// table is not a growing file or its times are all later, when its rows are new.
func (r *Reader) Resume(saved State) error {
	if saved.Rows < 0 || saved.Lines > 0 && len(saved.Inputs) != len(r.needs.Inputs) || !saved.Gaps.valid() {
		return errors.New("it is damaged")
	}
	r.state = saved
	if !r.table.Growing() || r.fill(1) && saved.Timed && r.ahead[0].timed && r.ahead[0].at.minus(saved.Last) > 0 {
		r.state.Part = Mark{}
		return nil
	}
	want := saved.Whole
	var got Mark
	for got.Lines < want.Lines && r.fill(1) {
		got.add(r.ahead[0])
		r.drop()
		if got.Lines == 1 && got.First == saved.Part.First && got.First != saved.Whole.First {
			want = saved.Part
		}
	}
	switch {
	case got.Lines < want.Lines && r.ended != io.EOF:
		return r.ended
	case got.Lines < want.Lines && got.First == want.First:
		return fmt.Errorf("it has taken %d rows, and %s now has only %d", want.Lines, r.table.Name(), got.Lines)
	case got != want:
		return fmt.Errorf("the earlier rows of %s are not the %d that it has taken", r.table.Name(), want.Lines)
	}
	return nil
}
