package draw

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
)

// A count is the quantile of one draw: under this variance that of a uniform draw, found by
// adding up masses, and from it on that of a normal draw, which has a closed form.
const walkBelow = 8

// Poisson returns a count with the given mean.
func Poisson(g *kernel.Generator, mean float64) float64 {
	n, p := kernel.PoissonTrialsOf(mean)
	return Binomial(g, n, p)
}

// Binomial returns the number of successes in n trials of probability p. n must be whole.
func Binomial(g *kernel.Generator, n, p float64) float64 {
	variance := kernel.BinomialVarianceOf(n, p)
	if variance > math.MaxFloat64 {
		return math.NaN()
	} else if variance >= walkBelow {
		z := g.Normal()
		if k := kernel.BinomialOfNormal(n, p, variance, z); k >= 0 {
			return k
		}
		return search(n, p, z)
	}
	for {
		u := g.Uniform()
		if p <= 0.5 && u < math.FMA(-n, p, 1) { // a lower bound of P(0)
			return 0
		}
		odds, rest, mass := kernel.WalkStartOf(n, p, u)
		if k := kernel.WalkOf(odds, rest, mass, n, p); k >= 0 {
			return k
		}
	}
}

// search settles what kernel.BinomialOfNormal leaves in doubt. It adds up the masses from the
// end of z's own tail, so that a small probability keeps its digits.
func search(n, p, z float64) float64 {
	if p > 0.5 {
		return n - search(n, 1-p, -z)
	}
	// By Bernstein's inequality, what lies beyond reach is lost beside that tail.
	mean, odds, third := float64(n*p), p/(1-p), math.FMA(z, z, 80)/6
	reach := float64(third) + math.Sqrt(third*math.FMA(6*mean, 1-p, third))
	low, high := max(math.Floor(mean-reach), 0), min(math.Ceil(mean+reach), n)
	first, step := low, 1.0
	if z > 0 {
		first, step = high, -1
	}
	// addUpTo takes the mass at first for 1.
	addUpTo := func(limit float64) (k, sum float64) {
		k, sum = first, 1
		for mass, left := 1.0, int(high-low); left > 0 && sum <= limit; left-- {
			if step > 0 {
				mass = float64(mass * ((n - k) * odds / (k + 1)))
			} else {
				mass = float64(mass * (k / ((n - k + 1) * odds)))
			}
			k, sum = k+step, sum+mass
		}
		return k, sum
	}
	_, total := addUpTo(math.Inf(1))
	k, _ := addUpTo(total * kernel.NormalCDFOf(-math.Abs(z)))
	return k
}

// Poissons is [Poisson] for each element. dst may be means.
func (r *Room) Poissons(g *kernel.Generator, dst, means []float64) {
	for i, size := range pieces(len(dst)) {
		kernel.PoissonTrials(r.trials[:size], r.chance[:], means[i:])
		r.binomials(g, dst[i:][:size], r.trials[:size], r.chance[:size])
	}
}

// Binomials is [Binomial] for each element. dst may be n or p.
func (r *Room) Binomials(g *kernel.Generator, dst, n, p []float64) {
	n, p = n[:len(dst):len(n)], p[:len(dst):len(p)]
	for i, size := range pieces(len(dst)) {
		r.binomials(g, dst[i:][:size], n[i:][:size], p[i:][:size])
	}
}

func (r *Room) binomials(g *kernel.Generator, dst, n, p []float64) {
	variance, counts := r.variance[:len(dst)], r.result[:len(dst)]
	kernel.BinomialVariance(variance, n, p)
	narrow := kernel.Below(r.positions[:], variance, walkBelow)
	if variance[0] == 0 && kernel.Max(variance) == 0 { // as for a flow that is switched off
		g.Uniforms(len(dst)) // so that later draws do not depend on this shortcut
		kernel.Mul(counts, n, p)
		kernel.Affine(counts, counts, 1, 0) // never −0
	} else if len(narrow) == len(dst) {
		r.walk(g, counts, n, p)
	} else {
		z := g.Normals(len(dst))
		kernel.BinomialsOfNormals(counts, n, p, variance, z)
		for _, i := range narrow {
			counts[i] = 0
		}
		for _, i := range kernel.Below(r.doubts[:], counts, 0) {
			if variance[i] <= math.MaxFloat64 {
				counts[i] = search(n[i], p[i], z[i])
			}
		}
		r.walkSome(g, counts, n, p, narrow)
	}
	copy(dst, counts)
}

func (r *Room) walkSome(g *kernel.Generator, counts, n, p []float64, positions []int) {
	if len(positions) == 0 {
		return
	}
	// Whole vectors cost less than a remainder, and no trials cost nothing.
	size := (len(positions) + kernel.Padding - 1) &^ (kernel.Padding - 1)
	some, trials, chance := r.variance[:size], r.someTrials[:size], r.someChance[:size]
	clear(trials[size-kernel.Padding:])
	clear(chance[size-kernel.Padding:])
	for k, i := range positions {
		trials[k], chance[k] = n[i], p[i]
	}
	r.walk(g, some, trials, chance)
	for k, i := range positions {
		counts[i] = some[k]
	}
}

func (r *Room) walk(g *kernel.Generator, counts, n, p []float64) {
	kernel.WalkStart(counts, r.rest[:], r.mass[:], n, p, g.Uniforms(len(counts)))
	kernel.Walk(counts, r.rest[:], r.mass[:], n, p)
	if !kernel.AllFinite(counts) {
		for _, i := range kernel.Below(r.doubts[:], counts, 0) {
			counts[i] = Binomial(g, n[i], p[i])
		}
	}
}
