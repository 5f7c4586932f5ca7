package smc

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
)

// A PITHistogram counts the PIT values of [Check] in ten equal bins. It is flat if the model
// fits. A U means that the predictions are too narrow, a hump that they are too wide, and a
// slope that they are too low or too high.
type PITHistogram [10]int

// Add counts a value. It ignores NaN, and anything else outside [0, 1].
func (h *PITHistogram) Add(pit float64) {
	if pit >= 0 && pit <= 1 {
		h[min(int(pit*float64(len(h))), len(h)-1)]++
	}
}

// Count returns the number of values.
func (h *PITHistogram) Count() (n int) {
	for _, count := range h {
		n += count
	}
	return n
}

// PValue returns the probability that uniform values would look at least as uneven, by
// Pearson's χ² test. It is NaN for fewer than 20 values, which are too few to tell.
func (h *PITHistogram) PValue() float64 {
	expected := float64(h.Count()) / float64(len(h))
	if expected < 2 {
		return math.NaN()
	}
	var statistic float64
	for _, count := range h {
		statistic += (float64(count) - expected) * (float64(count) - expected) / expected
	}
	return chiSquareTail(statistic, len(h)-1)
}

// chiSquareTail returns the probability that χ² with df degrees of freedom exceeds x. Unlike
// gonum's it has the same bits on every processor.
func chiSquareTail(x float64, df int) (p float64) {
	if math.IsInf(x, 1) {
		return 0
	}
	term := kernel.ExpOf(-x / 2) // what two more degrees of freedom add
	if df%2 == 1 {
		root := math.Sqrt(x)
		p, term = float64(2*kernel.NormalCDFOf(-root)), float64(term*root*(math.Sqrt2/math.SqrtPi))
	}
	for k := 2 + df%2; k <= df; k += 2 {
		p, term = p+term, term*x/float64(k)
	}
	return min(p, 1)
}

// Diagnosis says in a few words how the predictions miss, or is empty unless the
// [PITHistogram.PValue] is below 0.01.
func (h *PITHistogram) Diagnosis() string {
	if !(h.PValue() < 0.01) {
		return ""
	}
	// Contrasts of unit variance: the first two orthogonal polynomials on the bins.
	var slope, bowl float64
	for bin, count := range h {
		x := float64(bin) - 4.5
		slope += float64(count) * x / math.Sqrt(8.25*float64(h.Count()))
		bowl += float64(count) * (float64(x*x) - 8.25) / math.Sqrt(52.8*float64(h.Count()))
	}
	// A large bias fills one end bin, which is a slope and a bowl of about the same strength.
	switch {
	case max(math.Abs(slope), math.Abs(bowl)) < 2:
		return "the predictions have the wrong shape"
	case slope > 0.8*math.Abs(bowl):
		return "the predictions are too low"
	case -slope > 0.8*math.Abs(bowl):
		return "the predictions are too high"
	case bowl > 0:
		return "the predictions are too narrow"
	}
	return "the predictions are too wide"
}
