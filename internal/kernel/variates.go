package kernel

import "math"

// These are the vector parts of package draw's samplers.

// PoissonTrialsOf gives a binomial distribution whose probabilities are those of a Poisson one,
// far beyond rounding. Above 2¹²⁰ a Poisson count rounds to its mean.
//
//kish:vector PoissonTrials
func PoissonTrialsOf(mean float64) (n, p float64) {
	if mean > 0x1p120 {
		return mean, 1
	}
	return math.Floor(mean * 0x1p220), 0x1p-220
}

// BinomialVarianceOf is +Inf unless n is a whole number, not negative, and p lies in [0, 1].
//
//kish:vector BinomialVariance
func BinomialVarianceOf(n, p float64) float64 {
	spread := p * (1 - p)
	if spread >= 0 && math.Abs(math.Trunc(n))-n == 0 {
		return n * spread
	}
	return math.Inf(1)
}

// BinomialOfNormal returns the count whose place in a binomial distribution is that of z in
// the standard normal one, or NaN if it is in doubt. The variance must be at least 4.
//
// That count is the whole part of a smooth function of z, whose expansion in 1/sd is known
// (Giles 2016; Giles and Beentjes 2024). The margin is one and a half times the most that its
// first terms err by, which package draw's tests establish.
//
//kish:vector BinomialsOfNormals
func BinomialOfNormal(n, p, variance, z float64) float64 {
	sd := math.Sqrt(variance)
	r, square := 1/sd, z*z
	spread, skew := math.FMA(-p, p, p), math.FMA(p, -2, 1)
	first := math.FMA(square, skew*(1.0/6), math.FMA(p, 1.0/3, 1.0/3))
	second := z * math.FMA(square, math.FMA(spread, -2.0/72, -1.0/72), math.FMA(spread, 14.0/72, -2.0/72))
	third := skew * (spread + 2) * math.FMA(math.FMA(square, 3.0/1620, 7.0/1620), square, -16.0/1620)
	whole := math.Floor(n * p) // kept apart, so that a huge mean does not swallow the fraction
	x := math.FMA(math.FMA(third, r, second), r, math.FMA(sd, z, first+math.FMA(n, p, -whole)))
	margin := float64(math.FMA(square*square, square*0.002, 0.03) * (r * r * r))
	above := math.Floor(x + margin)
	count := whole + above
	if x-margin >= above && count >= 0 && count <= n {
		return count
	}
	return math.NaN()
}

// WalkStartOf readies [WalkOf] for a uniform draw u. The variance must be under 16.
func WalkStartOf(n, p, u float64) (odds, rest, mass float64) {
	odds, logMass := firstLogMassOf(n, p)
	rest, mass = firstMassOf(logMass, u)
	return odds, rest, mass
}

// WalkStart takes two passes, since one chain of latencies would be too long for turns to overlap.
func WalkStart(odds, rest, mass, n, p, u []float64) {
	FirstLogMass(odds, mass, n, p)
	FirstMass(rest[:len(odds)], mass, mass, u)
}

//kish:vector FirstLogMass
func firstLogMassOf(n, p float64) (odds, logMass float64) {
	p = atMost(p, 1-p)
	odds = p / (p - 1)
	logq := math.FMA(p*p, math.FMA(math.FMA(math.FMA(p, -1.0/5, -1.0/4), p, -1.0/3), p, -0.5), -p)
	if p > 0x1p-11 {
		q := 1 - p
		logq = math.FMA(1-q-p, 1-odds, plainLog(q))
	}
	return odds, float64(n * logq)
}

//kish:vector FirstMass
func firstMassOf(logMass, u float64) (rest, mass float64) {
	mass = plainExp(logMass)
	return u - mass, mass
}

const walkLimit = 48

// WalkOf counts how many masses fit into u, taking the rarer outcome for success. Multiplying
// both by k! spares a division for each. It returns NaN if rounding leaves the masses short of u.
func WalkOf(odds, rest, mass, n, p float64) float64 {
	k := 0.0
	for ; rest >= 0; k++ {
		if k == walkLimit {
			return math.NaN()
		}
		mass *= (k - n) * odds
		rest = math.FMA(rest, k+1, -mass)
	}
	if p > 0.5 {
		return n - k
	}
	return k
}

// Walk replaces each of the odds by [WalkOf].
func Walk(odds, rest, mass, n, p []float64) {
	size := len(odds)
	rest, mass, n, p = rest[:size:len(rest)], mass[:size:len(mass)], n[:size:len(n)], p[:size:len(p)]
	for i := walkBulk(odds, rest, mass, n, p); i < size; i++ {
		odds[i] = WalkOf(odds[i], rest[i], mass[i], n[i], p[i])
	}
}

// GammaParts returns d and t of Marsaglia and Tsang (2000), whose candidate for a normal draw z
// is d·(1 + t)³. A shape under 1 is raised by 1.
func GammaParts(shape, z float64) (d, t float64) {
	d = shape - 1.0/3
	if shape < 1 {
		d = shape + 2.0/3
	}
	return d, z / (3 * math.Sqrt(d))
}

// GammaTryOf returns the candidate if the uniform draw u is sure to accept it, and else NaN. The
// log of the chance is −3d·∫s³/(1 + s) from 0 to t, and so at least −(z·t)²/(12·min(1, 1 + t)).
//
//kish:vector GammaTry
func GammaTryOf(shape, z, u float64) float64 {
	d, t := GammaParts(shape, z)
	v := t + 1
	if u*12*atMost(v, 1) > z*t*(z*t) && shape >= 0 && shape <= huge {
		return float64(d * (v * v * v))
	}
	return math.NaN()
}

// GammaShrinkOf returns the log of the factor that lowers the shape again, for a uniform draw u.
//
//kish:vector GammaShrink
func GammaShrinkOf(shape, u float64) float64 {
	if shape < 1 {
		return plainLog(u) / math.Abs(shape)
	}
	return 0
}

// GammaShapeOf makes a negative binomial's size a shape. Above 1e300, gamma/shape rounds to 1.
//
//kish:vector GammaShape
func GammaShapeOf(size, mean float64) float64 {
	if size > 0 && mean >= 0 {
		return atMost(size, 1e300)
	}
	return math.NaN()
}

// StudentOf returns a draw of Student's t from a normal one, and a gamma one of shape df/2.
//
//kish:vector Student
func StudentOf(z, gamma, shape float64) float64 { return z * math.Sqrt(atMost(shape/gamma, huge)) }

// InsideOf keeps a gamma or beta draw in [2⁻¹⁰²², high]. It is NaN for the point mass of shape 0.
//
//kish:vector Inside
func InsideOf(x, shape float64, high shared) float64 {
	if shape > 0 {
		return atMost(atLeast(x, tiny), high)
	}
	return math.NaN()
}

// BetweenOf maps u from [0, 1] to [lower, upper], or to NaN if that is empty.
//
//kish:vector Between
func BetweenOf(u, lower, upper float64) float64 {
	if lower > upper {
		return math.NaN()
	}
	return atMost(atLeast(math.FMA(u, upper, (1-u)*lower), lower), upper)
}

// BernoulliOf returns 1 if the uniform draw u is below p, and else 0.
//
//kish:vector Bernoulli
func BernoulliOf(u, p float64) float64 {
	if u < p {
		return 1
	}
	return 0
}

// NearestCountOf returns the whole number, not negative, that is nearest to x.
//
//kish:vector NearestCount
func NearestCountOf(x float64) float64 { return max(stepRound(x), 0) }
