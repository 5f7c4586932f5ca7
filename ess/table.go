package ess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
)

// Row is one row of a [Table].
type Row struct {
	LogWeight float64
	Value     float64 // NaN if it is missing
	Group     string
	Episode   string

	Cluster, Stratum string
	Others           []string // one for each of Table.Others, and "" where it is missing
}

// Table summarises rows that arrive one at a time, in any order: as a whole, by group
// and by episode. Set its fields before the first row. It holds a number or two for
// each weight, and past a million it runs the garbage collector to keep its peak low.
type Table struct {
	Values, Groups bool // whether the rows' Value and Group count

	// Episodes makes one weight of the rows that share an Episode and a Group: the
	// product of theirs. Its value is their sum, or with MeanValue their mean.
	Episodes, MeanValue bool

	// Clusters and Strata say whether the rows' Cluster and Stratum count: see [Design].
	// Clusters of one name in two strata are two clusters. An episode must lie in one.
	Clusters, Strata bool

	// Others names further columns. If there are values and no design, the summaries say
	// whether one of them is a [Clustering]. An episode counts under its first row's labels.
	Others []string

	Range  float64 // as in [Sample]
	Ratios bool

	logw, values     pile[float64] // in the order of the input, until they move to whole
	groupOf          pile[int32]
	groups, episodes labels
	episodeValues
	tableDesign
	watches []watch // for each of Others
	whole   Sample  // group by group
	starts  []int   // of each group in whole, and then its length
}

// Add takes a row, and copies the labels that it keeps. It must not follow [Table.Summarize].
func (t *Table) Add(row Row) error {
	if t.starts != nil {
		return errors.New("a row was added to a table that is already summarised")
	}
	if !validLogWeight(row.LogWeight) {
		return &WeightError{Index: t.Len(), Value: row.LogWeight}
	}
	if len(row.Others) != len(t.Others) {
		return fmt.Errorf("a row has %d other cells, but the table names %d", len(row.Others), len(t.Others))
	}
	var group int32
	if t.Groups {
		group = t.groups.number(row.Group)
	}
	if t.Episodes {
		return t.addToEpisode(&row, group)
	}
	t.addWeight(&row, row.LogWeight, row.Value, group)
	return nil
}

func (t *Table) addWeight(row *Row, logw, value float64, group int32) {
	if t.Clusters || t.Strata {
		t.addUnit(row)
	} else if t.Values {
		t.watchOthers(row.Others)
	}
	t.logw.add(logw)
	if t.Values {
		t.values.add(value)
	}
	if t.Groups {
		t.groupOf.add(group)
	}
}

// Len returns the number of weights: one for each row, or for each episode.
func (t *Table) Len() int { return t.logw.len + len(t.whole.LogWeights) }

// NumGroups returns the number of groups.
func (t *Table) NumGroups() int { return t.groups.len() }

// Group is a [Table]'s rows, or those with one label, and their summary.
type Group struct {
	Label string
	Summary
	Sample Sample // shares the table's memory
}

// Summarize ends the table, and describes it as a whole and by group. Groups are in
// order: numbers by size, and then text. If no row has weight the error is [ErrZeroWeights].
func (t *Table) Summarize(ctx context.Context) (whole Group, groups []Group, err error) {
	t.arrange()
	whole.Sample = t.whole
	if whole.Summary, err = t.whole.Summarize(); err == nil && whole.ESS == 0 {
		err = ErrZeroWeights
	}
	groups = make([]Group, t.NumGroups())
	for i := 0; i < len(groups) && err == nil; i++ {
		g := &groups[i]
		g.Label, g.Sample = t.groups.text(int32(i)), t.whole.slice(t.starts[i], t.starts[i+1])
		g.Summary, err = g.Sample.Summarize()
		err = cmp.Or(err, ctx.Err())
	}
	size := func(g Group) float64 {
		if v, err := strconv.ParseFloat(g.Label, 64); err == nil {
			return v
		}
		return math.Inf(1)
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(cmp.Compare(size(a), size(b)), cmp.Compare(a.Label, b.Label)) })
	return whole, groups, err
}

func (s Sample) slice(start, end int) Sample {
	s.LogWeights = s.LogWeights[start:end]
	if s.Values != nil {
		s.Values = s.Values[start:end]
	}
	if s.sampling.units != nil {
		s.sampling.units = s.sampling.units[start:end]
	}
	return s
}

// arrange moves the piles into slices in which each group's rows lie together.
func (t *Table) arrange() {
	if t.starts != nil {
		return
	}
	t.finishEpisodes()
	t.starts = make([]int, max(t.NumGroups(), 1)+1)
	for i := range t.logw.len {
		t.starts[t.group(i)+1]++
	}
	for g := range t.starts[1:] {
		t.starts[g+1] += t.starts[g]
	}
	t.whole = Sample{Range: t.Range, Ratios: t.Ratios, clustering: t.findClustering()}
	t.whole.LogWeights, t.whole.Values = t.logw.drain(t.places()), t.values.drain(t.places())
	if t.unitOf.len > 0 {
		t.clusters.seal()
		t.whole.sampling = sampling{&t.frame, t.unitOf.drain(t.places())}
	}
}

func (t *Table) group(i int) int32 {
	if !t.Groups {
		return 0
	}
	return *t.groupOf.at(i)
}

// places yields each weight's position in the input, and in t.whole.
func (t *Table) places() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		next := slices.Clone(t.starts)
		for i := 0; i < next[len(next)-1] && yield(i, next[t.group(i)]); i++ {
			next[t.group(i)]++
		}
	}
}

// WeightedRow is a row or episode with its weight, before and after [ParetoSmooth].
// Each of the two has a mean of 1 over the whole table. Of its labels it has Group and Episode.
type WeightedRow struct {
	Row
	Weight, Smoothed float64
}

// Weights ends the table, and yields its rows or episodes in the order of the input.
// It yields nothing if no row has weight.
func (t *Table) Weights() iter.Seq[WeightedRow] {
	return func(yield func(WeightedRow) bool) {
		t.arrange()
		logw, n := t.whole.LogWeights, float64(t.Len())
		releaseMemory(len(logw))
		smoothed, _, err := ParetoSmooth(nil, logw)
		if err != nil {
			return
		}
		smoothed, _ = NormalizeLogWeights(smoothed, smoothed) // Smoothing leaves them valid.
		peak := slices.Max(logw)
		sum, _ := scaledSums(logw, peak)
		for i, place := range t.places() {
			row := WeightedRow{Row{LogWeight: logw[place]}, n * (math.Exp(logw[place]-peak) / sum), n * smoothed[place]}
			if t.Values {
				row.Value = t.whole.Values[place]
			}
			if t.Groups {
				row.Group = t.groups.text(t.group(i))
			}
			if t.Episodes {
				row.Episode = t.episodes.text(int32(i))
			}
			if !yield(row) {
				return
			}
		}
	}
}
