package weightscmd

import (
	"fmt"
	"math"
)

// repeatedValues watches for a sequence's one reward written on each of its rows,
// which a sum would multiply by the length.
type repeatedValues struct {
	last            float64
	within, between bool // whether the value has changed inside an episode, or at the start of one
	seen            bool // whether an episode has had a second value
}

func (v *repeatedValues) see(value float64, before int32, sum float64, first bool) {
	if before == 0 {
		v.between = v.between || !first && value != v.last
		v.last = value
		return
	}
	v.seen = true
	v.within = v.within || math.Abs(sum/float64(before)-value) > 1e-9*math.Abs(value)
}

// addToEpisode adds a row's log weight and value to its episode, wherever that began.
func (w *weightReader) addToEpisode(group int32, logw float64) error {
	if w.r.Missing(w.episode) {
		return w.r.Errorf(w.episode, "the episode is missing; every row needs one")
	}
	index, seen := w.episodeIndex[group][string(w.r.Bytes(w.episode))]
	if !seen {
		label := w.r.Text(w.episode)
		index = int32(w.episodes.len)
		w.episodeIndex[group][label] = index
		w.episodes.add(episode{label: label, line: int32(w.r.Line())})
		w.addWeight(group, 0, 0)
	}
	total := w.logwPile.at(int(index))
	if *total += logw; !(*total < math.Inf(1)) {
		return w.r.Errorf(-1, "the episode's log weight overflows; check its rows")
	}
	if w.value < 0 {
		return nil
	}
	value, err := new(valueRange).read(w.r, w.value) // --range is for the whole episode
	if err != nil || math.IsNaN(value) {
		return err
	}
	e, sum := w.episodes.at(int(index)), w.valuePile.at(int(index))
	w.repeats.see(value, e.values, *sum, index == 0)
	e.values++
	*sum += value
	return nil
}

func (w *weightReader) finishEpisodes() error {
	if w.episode < 0 {
		return nil
	}
	for i := range w.episodes.len {
		w.anyPositive = w.anyPositive || !math.IsInf(*w.logwPile.at(i), -1)
		if w.value < 0 {
			continue
		}
		e, value := w.episodes.at(i), w.valuePile.at(i)
		switch {
		case e.values == 0:
			*value = math.NaN()
		case w.flags.episodeValue == "mean":
			*value /= float64(e.values)
		}
		// Ten rewards of 0.3 can add up to a hair over 3.
		span := w.flags.span
		if inside := min(max(*value, span.low), span.high); span.isSet() && math.Abs(*value-inside) > 1e-9*(span.high-span.low) {
			return fmt.Errorf("%s, line %d: the episode that starts here has the value %v, outside --range %s; the range must cover %s",
				w.r.Name(), e.line, *value, &span, w.valueName)
		}
	}
	return nil
}

func (w *weightReader) episodeDoubts() (warnings []string) {
	if v := w.repeats; v.seen && v.between && !v.within && w.flags.episodeValue == "" {
		warnings = append(warnings, fmt.Sprintf("%s is the same on every row of an episode, and was summed; "+
			"if it is the episode's total already, give --episode-value mean", w.name(w.value)))
	}
	if w.episode < 0 || w.by < 0 {
		return warnings
	}
	seen := map[string]bool{}
	for i := range w.episodes.len {
		label := w.episodes.at(i).label
		if seen[label] {
			return append(warnings, fmt.Sprintf("episode %.40q is in more than one group, and counts as a separate episode in each", label))
		}
		seen[label] = true
	}
	return warnings
}
