package ess

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/internal/words"
)

// Design describes how a [Table]'s rows were sampled: as whole clusters, drawn with
// replacement within each stratum. Without clusters, each row or episode is one.
//
// A standard error is then by linearisation, as in R's survey package (Lumley 2010,
// Complex Surveys). With z the total of w·(x − mean)/Σw in each of a stratum's n clusters,
//
//	SE² = Σ over strata of n/(n−1) · Σ(z − z̄)².
//
// A group, or the rows that have a value, is a part of the whole sample: its z is 0
// in the clusters that it misses, and those count in n.
type Design struct {
	Clusters, Strata int // those that the summarised rows lie in

	// Singletons counts the strata that have one cluster in the whole table. Each adds z²,
	// its distance from the grand mean, which errs on the large side.
	Singletons int

	// Effect is the variance of the mean over that of a simple random sample with as many
	// rows, so it includes the cost of the weights. It is NaN without values.
	Effect float64

	rows int // that Effect compares with
}

// fewDegrees is where a 95% interval by Student's t becomes a fifth wider than the normal one.
const fewDegrees = 8

// DegreesOfFreedom returns those of the standard errors, for Student's t.
func (d *Design) DegreesOfFreedom() int { return d.Clusters - d.Strata }

func (d *Design) warnings() (warnings []string) {
	if d.Singletons > 0 && d.Clusters > 1 {
		warnings = append(warnings, fmt.Sprintf("only one cluster or row was drawn in %s of the strata; those are measured from the overall mean, "+
			"which tends to overstate the standard error; to avoid that, merge each with a like stratum", words.Count(d.Singletons)))
	}
	if d.Clusters < 2 {
		return append(warnings, "there is no standard error, since all the weight lies in one cluster or row")
	}
	if degrees := d.DegreesOfFreedom(); degrees < fewDegrees {
		warnings = append(warnings, fmt.Sprintf("standard errors rest on %s of freedom (clusters less strata), so they are rough, "+
			"and ±2 of them is less than a 95%% interval", words.Plural(degrees, "degree")))
	}
	return warnings
}

// frame is the clusters and strata of a whole table.
type frame struct {
	clustered bool
	stratumOf pile[int32] // by cluster
	sizes     []int       // the clusters of each stratum
}

// sampling places some rows in a frame. The zero value is independent rows.
type sampling struct {
	*frame
	units []int32 // each row's cluster, or its stratum if there are no clusters
}

// totals sums a term over the rows of each cluster, and says which stratum that is in.
func (s sampling) totals(term func(i int) float64) (totals []float64, strata []int32) {
	if !s.clustered {
		totals = make([]float64, len(s.units))
		for i := range totals {
			totals[i] = term(i)
		}
		return totals, s.units
	}
	places := map[int32]int32{} // A group's work must not grow with the whole table's clusters.
	for i, cluster := range s.units {
		place, seen := places[cluster]
		if !seen {
			place = int32(len(totals))
			places[cluster] = place
			totals, strata = append(totals, 0), append(strata, *s.stratumOf.at(int(cluster)))
		}
		totals[place] += term(i)
	}
	return totals, strata
}

// spread is the count, mean and sum of squares of some of a stratum's totals.
type spread struct{ size, n, mean, squares float64 }

func (s sampling) spreads(totals []float64, strata []int32) (spreads []spread) {
	places := map[int32]int{}
	for c, z := range totals {
		place, seen := places[strata[c]]
		if !seen {
			place, places[strata[c]] = len(spreads), len(spreads)
			spreads = append(spreads, spread{size: float64(s.sizes[strata[c]])})
		}
		h := &spreads[place]
		d := z - h.mean // Welford's recurrence
		h.n++
		h.mean += d / h.n
		h.squares += d * (z - h.mean)
	}
	return spreads
}

// meanSE returns the standard error of Σw·x/Σw.
func (s sampling) meanSE(row func(i int) (w, x float64)) float64 {
	var sum, total, variance float64
	for i := range s.units {
		w, x := row(i)
		sum, total = sum+w, total+w*x
	}
	for _, h := range s.spreads(s.totals(func(i int) float64 {
		w, x := row(i)
		return w * (x - total/sum)
	})) {
		if h.size == 1 {
			variance += h.mean * h.mean
		} else { // The second term is for the clusters whose total is 0.
			variance += (h.squares + h.mean*h.mean*h.n*(1-h.n/h.size)) * h.size / (h.size - 1)
		}
	}
	return math.Sqrt(variance) / sum
}

// describe counts the clusters and strata that have weight, and gives the ESS of the clusters.
func (s sampling) describe(logw []float64) (d *Design, clusterESS float64) {
	peak, _ := largest(logw) // With no weight at all it is 0, and so is every total.
	totals, strata := s.totals(func(i int) float64 { return math.Exp(logw[i] - peak) })
	var weighted []int32
	for c, w := range totals {
		if w > 0 {
			weighted = append(weighted, strata[c])
		}
	}
	d = &Design{Clusters: len(weighted), Effect: math.NaN()}
	for _, h := range s.spreads(totals[:len(weighted)], weighted) {
		if d.Strata++; h.size == 1 {
			d.Singletons++
		}
	}
	clusterESS, _ = FromWeights(totals) // 0 if there is no weight
	return d, clusterESS
}

// ratioSE returns the standard error of the mean weight.
func (s sampling) ratioSE(logw []float64) float64 {
	if d, _ := s.describe(make([]float64, len(logw))); d.Clusters < 2 { // A ratio of 0 counts too.
		return math.NaN()
	}
	peak, _ := largest(logw)
	return rescale(s.meanSE(func(i int) (_, _ float64) { return 1, math.Exp(logw[i] - peak) }), peak)
}

// correct sets the standard errors of a summary's estimates, and the design effect.
// The rows are those that the estimates came from.
func (s sampling) correct(r *Summary, logw, values []float64) {
	if r.Design.Clusters < 2 { // Its total is 0 whatever the values.
		r.Mean.SE, r.IPS.SE = math.NaN(), math.NaN()
		return
	}
	peak, unit, _ := checkValues(logw, values)
	row := func(i int) (w, x float64) {
		if w = math.Exp(logw[i] - peak); w > 0 {
			x = values[i] / unit
		}
		return w, x
	}
	se := s.meanSE(row)
	r.Mean.SE = se * unit
	r.IPS.SE = rescale(unit*s.meanSE(func(i int) (_, _ float64) {
		w, x := row(i)
		return 1, w * x
	}), peak)

	var sum, squares float64
	for i := range logw {
		w, x := row(i)
		d := x - r.Mean.Value/unit
		sum, squares = sum+w, squares+w*d*d
	}
	r.Design.rows = len(logw) - countZeros(logw)
	r.Design.Effect = se * se / (squares / sum / float64(r.Design.rows-1))
}

// tableDesign gathers a table's frame.
type tableDesign struct {
	frame
	clusters, strata labels
	unitOf           pile[int32] // by weight: see sampling.units
}

// unit returns a row's cluster, or its stratum if there are no clusters.
func (t *Table) unit(row *Row) int32 {
	var stratum int32
	if t.Strata {
		stratum = t.strata.number(row.Stratum)
	}
	if int(stratum) == len(t.sizes) {
		t.sizes = append(t.sizes, 0)
	}
	if t.clustered = t.Clusters; !t.Clusters {
		return stratum
	}
	cluster := t.clusters.numberWithin(row.Cluster, stratum, &t.stratumOf)
	if int(cluster) == t.stratumOf.len {
		t.stratumOf.add(stratum)
		t.sizes[stratum]++
	}
	return cluster
}

func (t *Table) addUnit(row *Row) {
	unit := t.unit(row)
	t.unitOf.add(unit)
	if !t.Clusters {
		t.sizes[unit]++
	}
}

// SplitCluster returns the first cluster that was seen in a second stratum, or "".
func (t *Table) SplitCluster() string { return t.clusters.split }
