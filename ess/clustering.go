package ess

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat/distuv"
)

// Clustering is a column whose rows with one label have like values, as they do when
// whole clusters are sampled. Data cannot prove that they were: a covariate with many
// categories and a strong effect looks the same.
type Clustering struct {
	Column string
	Factor float64 // about how many times larger the whole table's standard error is, if they were

	named bool
}

func (c *Clustering) warning() string {
	return fmt.Sprintf("rows with the same %.40q have like values: if they were sampled together, "+
		"the standard error of the overall mean is about %.2g times too small", c.Column, c.Factor)
}

// What it takes for a column to cluster the values plainly. One that is named as a
// cluster needs only the first two.
const (
	plainChance      = 1e-4 // at most, if the rows were independent
	plainEffect      = 1.5  // on the variance of the mean
	plainLevels      = 8    // a column with fewer is usually a covariate or a stratum
	plainCorrelation = 0.05 // between two rows of a level
	plainRoughness   = 0.4  // see roughness
)

var clusterName = regexp.MustCompile(`(?i)clust|psu([^a-z]|id|$)`)

// A watch keeps at most so many levels, and so many rows of each.
const watchedLevels, watchedRows = 1 << 10, 1 << 8

// watch keeps a fair sample of a column's levels, in bounded memory: those whose hash
// is small enough (Gibbons 2001, Distinct sampling), each with a reservoir of its rows.
type watch struct {
	levels map[uint64]*level
	shift  int // a level is kept if its hash has so many leading zeros
	random rand.PCG
}

type level struct {
	number float64 // the label, or NaN if that is text
	count  uint64
	rows   []int32
}

func (w *watch) add(label string, row int) {
	hash := stableHash(label)
	if label == "" || hash > math.MaxUint64>>w.shift {
		return
	}
	l := w.levels[hash]
	if l == nil {
		number, err := strconv.ParseFloat(label, 64)
		if err != nil {
			number = math.NaN()
		}
		l = &level{number: number}
		w.levels[hash] = l
	}
	if l.count++; len(l.rows) < watchedRows {
		l.rows = append(l.rows, int32(row))
	} else if place, _ := bits.Mul64(w.random.Uint64(), l.count); place < watchedRows {
		l.rows[place] = int32(row)
	}
	if len(w.levels) > watchedLevels {
		w.shift++
		maps.DeleteFunc(w.levels, func(hash uint64, _ *level) bool { return hash > math.MaxUint64>>w.shift })
	}
}

// stableHash is FNV-1a, mixed so that its high bits depend on the last byte. Unlike
// maphash it is the same in every run, as the verdict must be.
func stableHash(text string) uint64 {
	hash := uint64(0xcbf29ce484222325)
	for i := range len(text) {
		hash = (hash ^ uint64(text[i])) * 0x100000001b3
	}
	return (hash ^ hash>>32) * 0x9e3779b97f4a7c15
}

// watchOthers takes the labels of the weight that is about to be added.
func (t *Table) watchOthers(labels []string) {
	for k, label := range labels {
		if k == len(t.watches) {
			t.watches = append(t.watches, watch{levels: map[uint64]*level{}})
		}
		t.watches[k].add(label, t.Len())
	}
}

// findClustering returns the column that is named as a cluster or else matters most, of
// those that plainly cluster the values; or nil.
func (t *Table) findClustering() (found *Clustering) {
	for k := range t.watches {
		c := &Clustering{Column: t.Others[k], named: clusterName.MatchString(t.Others[k])}
		if !plainlyCluster(t.watches[k].sums(t, false), c.named) {
			continue
		}
		levels := t.watches[k].sums(t, true) // Weights would blur the evidence, but they decide the harm.
		effect, _ := clusterEffect(levels)
		c.Factor = math.Sqrt(effect * float64(len(levels)) / float64(len(levels)-1))
		if effect >= plainEffect && (found == nil || c.named && !found.named || c.named == found.named && c.Factor > found.Factor) {
			found = c
		}
	}
	return found
}

// levelSums holds the sums of z, z² and z⁴, with z = w·(x − mean), over the n rows that a level kept.
type levelSums struct {
	*level
	n, z, z2, z4 float64
}

// products is the sum of z·z over pairs of different rows. It averages 0 if they are independent.
func (l levelSums) products() float64 { return l.z*l.z - l.z2 }

func (w *watch) sums(t *Table, weighted bool) []levelSums {
	var sums []levelSums
	var logw, x []float64
	for _, hash := range slices.Sorted(maps.Keys(w.levels)) {
		s := levelSums{level: w.levels[hash]}
		for _, row := range s.rows {
			if v, logWeight := *t.values.at(int(row)), *t.logw.at(int(row)); !math.IsNaN(v) && !math.IsInf(logWeight, -1) {
				s.n, logw, x = s.n+1, append(logw, logWeight), append(x, v)
			}
		}
		if s.n > 0 {
			sums = append(sums, s)
		}
	}
	if !weighted {
		clear(logw)
	}
	mean, err := MeanFromLogWeights(logw, x)
	if err != nil || slices.Min(x) == slices.Max(x) { // Equal values differ from their mean by its rounding.
		return nil
	}
	peak, unit, _ := checkValues(logw, x)
	for k := range sums {
		s := &sums[k]
		for i := range int(s.n) {
			z := math.Exp(logw[i]-peak) * (x[i]/unit - mean.Value/unit)
			s.z, s.z2, s.z4 = s.z+z, s.z2+z*z, s.z4+z*z*z*z
		}
		logw, x = logw[int(s.n):], x[int(s.n):]
	}
	return sums
}

// clusterEffect returns how many times larger the variance of the mean is if the levels
// are clusters, and the correlation between two rows of one.
func clusterEffect(levels []levelSums) (effect, correlation float64) {
	var squares, products, rows, pairs float64
	for _, l := range levels {
		scale := float64(l.count) / float64(len(l.rows))
		squares, products = squares+scale*l.z2, products+scale*scale*l.products()
		rows, pairs = rows+scale*l.n, pairs+scale*scale*l.n*(l.n-1)
	}
	return 1 + products/squares, products / squares * rows / pairs
}

// plainlyCluster reports whether the levels' rows are more alike than chance allows.
//
// The chance spread of the products is taken from the sizes of the z themselves, so that
// rare events and heavy tails raise no alarm, and is matched to a χ² (Satterthwaite 1946).
func plainlyCluster(levels []levelSums, named bool) bool {
	rough := 1.0
	if !named {
		if len(levels) < plainLevels {
			return false
		}
		// One level that stands apart, such as 0 or "other", does not make clusters.
		slices.SortStableFunc(levels, func(a, b levelSums) int { return cmp.Compare(b.products(), a.products()) })
		effect, correlation := clusterEffect(levels[1:])
		if rough = min(roughness(levels), 1); !(effect >= plainEffect && correlation >= plainCorrelation && rough >= plainRoughness) {
			return false
		}
	}
	var squares, products, noise float64
	for _, l := range levels {
		squares, products, noise = squares+l.z2, products+l.products(), noise+l.z2*l.z2-l.z4
	}
	degrees, ratio := squares*squares/noise, (1+products/squares)*rough // A trend is no evidence.
	// Without pairs of rows, the noise is only rounding.
	return degrees > 0 && degrees < 1e9 && ratio > 1 && distuv.ChiSquared{K: degrees}.Survival(degrees*ratio) < plainChance
}

// roughness tells numbers that name clusters from those that measure, such as an age. It
// compares the steps between neighbouring levels' means with the spread of those means
// (von Neumann 1941): about 1 for names and for text, and near 0 for a smooth effect.
func roughness(levels []levelSums) float64 {
	if slices.ContainsFunc(levels, func(l levelSums) bool { return math.IsNaN(l.number) }) {
		return 1
	}
	slices.SortStableFunc(levels, func(a, b levelSums) int { return cmp.Compare(a.number, b.number) })
	var steps, spread float64
	for i, l := range levels {
		spread += l.z * l.z / l.n
		if i > 0 {
			before := levels[i-1]
			step := l.z/l.n - before.z/before.n
			steps += step * step / (1/l.n + 1/before.n)
		}
	}
	return steps / spread
}
