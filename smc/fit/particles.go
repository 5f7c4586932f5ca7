package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/internal/sampler"
)

// targetVariance is the variance of the log-likelihood that the particle count aims at.
// PMMH does the most for its time at about 1 (Doucet, Pitt, Deligiannidis and Kohn 2015).
// The tails of the posterior are noisier than its centre, where it is measured.
const targetVariance = 0.7

// An aim is what tuning looks for. Below the least count a filter is hardly any faster.
type aim struct {
	variance        float64
	least, multiple int
}

// aim asks less noise of a twisted filter, most of whose time does not grow with its particles.
func (n noise) aim() aim {
	if n.Anchor != nil {
		return aim{0.1, 16, 16}
	}
	return aim{targetVariance, 128, 64}
}

// particleCap is the default of Options.MaxParticles.
func particleCap(rows int) int { return min(max(8_000_000/rows, 1000), 100_000) }

// noise is what a chain has learnt about the variance of its log-likelihood.
type noise struct {
	Stage, Round int // of tuning
	Variance     float64
	Rows         []int     // those that cause much of it, the worst first
	Anchor       []float64 // see effort

	// Once PMMH has a surge, Rows stay as they were at the cap, and AtCap is the variance there.
	Surge surge
	AtCap float64
}

// lastStage is the tuning that settles the particle count. Stage k comes after k tenths of the warm-up.
const lastStage = 6

// firstStage skips to the last when the count is given, and so only measured for the warning,
// or when the chain will not move meanwhile.
func firstStage(o Options) int {
	if o.Particles > 0 || o.warmup() == 0 {
		return lastStage
	}
	return 0
}

func (c *pmmh) tuningDue() bool {
	o := c.plan.options
	if o.Particles > 0 && o.warmup() == 0 {
		return false
	}
	return c.Noise.Stage <= lastStage && c.Iteration >= c.Noise.Stage*o.warmup()/10
}

// tune measures the variance once, and scales the particle count by its ratio to the target.
// A large change is measured again, since variance falls as 1/N only once it is small.
//
// Before the last stage the count grows only fourfold: far from the posterior no count is
// enough, and the chain leaves such places anyway.
func (c *pmmh) tune(ctx context.Context) error {
	o, last := c.plan.options, c.Noise.Stage == lastStage
	replicates, most := 48, o.MaxParticles
	if !last {
		replicates, most = 10, min(4*c.Particles, most)
	}
	if err := c.anchor(ctx); err != nil {
		return err
	}
	variance, rows, err := c.measure(ctx, replicates)
	if err != nil {
		return err
	}
	if c.Noise.AtCap > 0 {
		most, rows = (most+1)/2, c.Noise.Rows
	} else if s := newSurge(rows); last && c.alone && c.Noise.Anchor == nil && c.capped(o, variance) && s.factor(c.plan.rows, most) >= 4 {
		return c.startSurge(ctx, s, variance, rows)
	}
	before, particles := float64(c.Particles), c.Particles
	if o.Particles == 0 {
		aim := c.Noise.aim()
		wanted := before * min(max(variance/aim.variance, 0.125), 8)
		particles = min(max(int(math.Ceil(wanted/float64(aim.multiple)))*aim.multiple, aim.least), most)
	}
	if particles != c.Particles {
		if err := c.refresh(ctx, c.effort(particles)); err != nil {
			return err
		}
	}
	ratio := float64(particles) / before
	c.Noise.Variance, c.Noise.Rows = variance/ratio, rows
	if c.Noise.Round++; ratio > 0.5 && (ratio < 2 || !last) || c.Noise.Round >= 5 {
		c.Noise.Stage, c.Noise.Round = c.Noise.Stage+1, 0
	}
	return nil
}

// anchor twists the filter about where the chain has got to, when it has found the posterior and
// once more at the end. Doing so twice changes nothing.
func (c *pmmh) anchor(ctx context.Context) error {
	if stage := c.Noise.Stage; !c.alone || c.Noise.Round > 0 || stage != 2 && stage != lastStage {
		return nil
	}
	e := c.effort(c.Particles)
	if e.anchor = c.space.Values(c.central()); !c.likelihood.twists(e.anchor) {
		e.anchor = nil
	}
	if slices.Equal(e.anchor, c.Noise.Anchor) {
		return nil
	}
	err := c.refresh(ctx, e)
	if err == nil {
		c.Noise.Anchor = e.anchor
	}
	return err
}

// capped reports whether only the cap keeps the particle count from lowering a variance.
func (s *pmmhState) capped(o Options, variance float64) bool {
	return o.Particles == 0 && s.Particles == o.MaxParticles && variance > targetVariance
}

// startSurge moves half of the capped filter's work to the rows to blame. Tuning then goes on.
func (c *pmmh) startSurge(ctx context.Context, s surge, variance float64, rows []int) error {
	if err := c.refresh(ctx, effort{(c.Particles + 1) / 2, c.workers, s, nil}); err != nil {
		return err
	}
	c.Noise.Surge, c.Noise.AtCap, c.Noise.Rows = s, variance, rows
	c.Noise.Round++
	return nil
}

// measure returns the variance of the log-likelihood at a central point, and the rows to
// blame for it. If a filter fails the variance is infinite.
func (c *pmmh) measure(ctx context.Context, replicates int) (variance float64, rows []int, err error) {
	r, values := c.rand(forTuning, 100*c.Noise.Stage+c.Noise.Round), c.space.Values(c.central())
	totals, means, squares := make([]float64, replicates), make([]float64, c.plan.rows), make([]float64, c.plan.rows)
	for i := range totals {
		err := c.likelihood.reset(values, c.effort(c.Particles), r.Uint64())
		for t := 0; t < len(means) && err == nil; t++ {
			var row smc.Report
			row, err = c.likelihood.step(ctx, t)
			gap := row.LogLikelihood - means[t] // Welford's update
			means[t] += gap / float64(i+1)
			squares[t] += gap * (row.LogLikelihood - means[t])
		}
		if cancelled(err) {
			return 0, nil, err
		} else if err != nil {
			if step, _ := locate(err); step >= 0 {
				rows = []int{step}
			}
			return math.Inf(1), rows, nil
		}
		totals[i] = c.likelihood.LogLikelihood()
	}
	// A row is to blame for over a tenth of the noise, if that is over twice an even share.
	return sampleVariance(totals), worstRows(squares, floats.Sum(squares)*max(0.1, 2/float64(len(squares)))), nil
}

// central returns the recent point that is nearest to their mean. Unlike the mean, it
// cannot fall between two modes, or where the model fails.
func (c *pmmh) central() []float64 {
	points := c.recent()
	if len(points) == 0 {
		return c.Z
	}
	mean := sampler.Mean(points)
	distance := func(z []float64) (sum float64) {
		for k, step := range c.Steps {
			sum += math.Abs(z[k]-mean[k]) / step
		}
		return sum
	}
	return slices.MinFunc(points, func(a, b []float64) int { return cmp.Compare(distance(a), distance(b)) })
}
