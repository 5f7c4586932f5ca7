package catalog

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/series"
)

// placeInState reports whether the model has a position, and its state starts with the same names.
func (m *Model) placeInState() bool {
	if !m.Text.HasPosition() {
		return false
	}
	state, observed := m.Text.Components(), m.Observed()
	return len(state) >= 2 && state[0].Name == observed[0] && state[1].Name == observed[1]
}

// findPosition sees how the table gives the position, if the model has one.
func (s *Series) findPosition() error {
	if !s.Text.HasPosition() {
		return nil
	}
	if err := s.findGeography(); err != nil {
		return err
	}
	if s.geography != nil && !s.resumed && !s.options.Version1 && s.options.Interval != series.None && series.Seconds(s.Rows.Unit()) == 1 {
		s.findRate()
	}
	if s.Track.Rate > 0 {
		s.Rows.Tick = 1
	}
	return nil
}

// findRate recognises a fast receiver's times that were cut to seconds: nearly all the first
// seconds follow each other, and most have several rows.
func (s *Series) findRate() {
	var counts []int
	breaks := 0
	for i, row := range s.head {
		if row.At != math.Floor(row.At) {
			return
		} else if i == 0 || row.DT > 0 {
			counts = append(counts, 0)
		}
		if counts[len(counts)-1]++; row.DT > 1 {
			breaks++
		}
	}
	if len(counts) < 3 || 10*breaks > len(counts) {
		return
	}
	if rate := slices.Sorted(slices.Values(counts))[len(counts)/2]; rate > 1 {
		s.Track.Rate, s.Track.Count = rate, max(0, rate-counts[0]) // The log starts within a second.
		s.options.Warn("whole seconds", "%d fixes share each second, so they are spread evenly over it; if they are of one instant, give --interval none", rate)
	}
}

// spread gives a row its place within its second.
func (t *Track) spread(row *series.Row) {
	if t.Rate == 0 {
		return
	}
	offset := func() float64 { return float64(min(max(t.Count, 1), t.Rate)-1) / float64(t.Rate) }
	before := offset()
	if row.DT > 0 {
		t.Count = 0
	}
	t.Count++
	row.Time, row.DT = row.Time+offset(), max(0, row.DT+offset()-before)
}

// markUnplaced gives a row without a position the accuracy that says so.
func (s *Series) markUnplaced(row *series.Row) {
	if s.Text.HasPosition() && math.IsNaN(row.Values[0]) && math.IsNaN(row.Values[1]) {
		row.Optional = -1
	}
}
