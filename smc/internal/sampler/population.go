package sampler

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/weighted"
)

// Population is a weighted sample of points, on its way to taking in a likelihood
// (Del Moral, Doucet and Jasra 2006). Packages ess and resample do its weighing and resampling.
type Population struct {
	Points      [][]float64
	LogWeights  []float64
	Power       float64 // of the likelihood, so far
	LogEvidence float64

	Kernel Mixture // fitted at the last resampling
	Score  Score   // of the moves since then
}

// NewPopulation returns a population of equally weighted points.
func NewPopulation(points [][]float64) Population {
	return Population{Points: points, LogWeights: make([]float64, len(points))}
}

// Temper raises Power as far towards 1 as leaves an ESS of a fraction of the points.
// The error is ess.ErrZeroWeights if the likelihood is zero at all of them.
func (p *Population) Temper(logLikelihood []float64, fraction float64) error {
	rest := 1 - p.Power
	step, err := ess.TemperPower(p.LogWeights, logLikelihood, fraction*float64(len(p.Points)), rest)
	if errors.Is(err, ess.ErrUnreachable) {
		// Too many likelihoods are zero. The least step drops those points and no others.
		step, err = 0x1p-1022, nil
	}
	if err != nil {
		return err
	}
	before := floats.LogSumExp(p.LogWeights)
	if p.LogWeights, err = ess.Temper(p.LogWeights, p.LogWeights, logLikelihood, step); err != nil {
		return err
	}
	p.LogEvidence += floats.LogSumExp(p.LogWeights) - before
	if p.Power += step; step == rest {
		p.Power = 1
	}
	return nil
}

// Resample makes the weights equal, fits the kernel to the survivors, and returns each
// point's ancestor, in rising order. Copies of a point share its slice.
func (p *Population) Resample(r *random.Stream) ([]int, error) {
	w, err := ess.NormalizeLogWeights(nil, p.LogWeights)
	if err != nil {
		return nil, err
	}
	ancestors := make([]int, len(w))
	if err := resample.Systematic.Resample(ancestors, w, r); err != nil {
		return nil, err
	}
	sd, points := p.spread(), Gather(p.Points, ancestors)
	distinct := len(slices.Compact(slices.Clone(ancestors)))
	// With few survivors, the kernel borrows from the spread before resampling.
	shrink := math.Pow(float64(len(sd))/float64(len(sd)+distinct), 2)
	p.Kernel = FitMixture(points, sd, shrink, p.Score.Share())
	p.Points, p.Score = points, Score{}
	clear(p.LogWeights)
	return ancestors, nil
}

// Gather returns what each point inherits from its ancestor.
func Gather[T any](old []T, ancestors []int) []T {
	inherited := make([]T, len(ancestors))
	for i, a := range ancestors {
		inherited[i] = old[a]
	}
	return inherited
}

// spread returns each axis's sd, without weights and above zero.
func (p *Population) spread() []float64 {
	sd := make([]float64, len(p.Points[0]))
	column := make([]float64, len(p.Points))
	for k := range sd {
		for i, point := range p.Points {
			column[i] = point[k]
		}
		sd[k] = max(math.Sqrt(weighted.Variance(column, nil)), 1e-12*math.Abs(column[0]), 1e-100)
	}
	return sd
}

// Traveled returns how far the average point has moved since the last resampling, where
// 1 is as far as independent draws lie apart.
func (p *Population) Traveled() float64 {
	return (p.Score.Distance[0] + p.Score.Distance[1]) / float64(len(p.Points))
}
