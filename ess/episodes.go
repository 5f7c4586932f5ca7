package ess

import (
	"errors"
	"fmt"
	"math"
)

// episodeValues is what a table knows of its episodes' values, besides their sums.
type episodeValues struct {
	counts          pile[int32] // of each episode's values
	last            float64     // the value that the latest episode began with
	second          bool        // whether an episode has had a second value
	within, between bool        // whether the value has changed inside an episode, or at the start of one
}

func (t *Table) addToEpisode(row *Row, group int32) error {
	i := int(t.episodes.numberWithin(row.Episode, group, &t.groupOf))
	if i == t.Len() {
		t.addWeight(row, 0, 0, group)
		if t.Values {
			t.counts.add(0)
		}
	} else if t.unitOf.len > 0 && t.unit(row) != *t.unitOf.at(i) {
		return fmt.Errorf("episode %.40q began in another cluster or stratum, and must lie in one; "+
			"if the numbering starts again in each, give the episodes names of their own", t.episodes.text(int32(i)))
	}
	logw := *t.logw.at(i) + row.LogWeight
	if !validLogWeight(logw) {
		return errors.New("the episode's log weight overflows; check its rows")
	}
	*t.logw.at(i) = logw
	if !t.Values || math.IsNaN(row.Value) {
		return nil
	}
	count, sum := t.counts.at(i), t.values.at(i)
	if *count == 0 {
		t.between, t.last = t.between || i > 0 && row.Value != t.last, row.Value
	} else {
		t.second, t.within = true, t.within || math.Abs(*sum/float64(*count)-row.Value) > 1e-9*math.Abs(row.Value)
	}
	*count++
	*sum += row.Value
	return nil
}

func (t *Table) finishEpisodes() {
	for i := range t.counts.len {
		if count := *t.counts.at(i); count == 0 {
			*t.values.at(i) = math.NaN()
		} else if t.MeanValue {
			*t.values.at(i) /= float64(count)
		}
	}
	t.counts = pile[int32]{}
	t.episodes.seal()
}

// RepeatsValues reports whether each episode has one value of its own, written on all
// its rows. A sum would then multiply that by the episode's length.
func (t *Table) RepeatsValues() bool { return t.second && t.between && !t.within }

// SplitEpisode returns the first episode that was seen in a second group, or "".
func (t *Table) SplitEpisode() string { return t.episodes.split }
