package sampler

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

// freedom is the degrees of freedom of the independent proposal. Its tails must be
// heavier than the target's, or the chain sticks there.
const freedom = 6

// Mixture chooses at random between two moves, each of which keeps the target. One
// draws from a Student t fitted to the target; near a normal target it mixes several
// times as fast as any random walk. The other is a random walk, for all other targets.
type Mixture struct {
	Mean   []float64
	Factor []float64 // L, with L·Lᵀ the covariance; row-major
	Share  float64   // the probability of the independent move
}

// FitMixture returns a mixture with the mean and covariance of equally weighted points. The
// covariance is shrunk, by a fraction in (0, 1], towards independent axes with the given
// positive sds, so that a few distinct points cannot make it singular.
func FitMixture(points [][]float64, sd []float64, shrink, share float64) Mixture {
	d, n := len(sd), float64(len(points))
	m := Mixture{Mean: Mean(points), Factor: make([]float64, d*d), Share: share}
	covariance := mat.NewSymDense(d, nil)
	for j := range d {
		for k := range j + 1 {
			var sum float64
			for _, p := range points {
				sum += (p[j] - m.Mean[j]) * (p[k] - m.Mean[k])
			}
			sum *= (1 - shrink) / n
			if j == k {
				sum += shrink * sd[k] * sd[k]
			}
			covariance.SetSym(j, k, sum)
		}
	}
	var cholesky mat.Cholesky
	if cholesky.Factorize(covariance) {
		cholesky.LTo(mat.NewTriDense(d, mat.Lower, m.Factor))
		return m
	}
	for k := range d {
		m.Factor[k*d+k] = sd[k]
	}
	return m
}

// Mean returns the mean of points.
func Mean(points [][]float64) []float64 {
	mean := make([]float64, len(points[0]))
	for _, p := range points {
		vec.Add(mean, mean, p)
	}
	vec.Affine(mean, mean, 1/float64(len(points)), 0)
	return mean
}

// Move is a proposed step.
type Move struct {
	To          []float64
	LogRatio    float64 // log q(from | to) − log q(to | from)
	Independent bool
	Distance    float64 // squared, and scaled to average 1 between independent draws
}

// Propose draws a move from a point.
func (m Mixture) Propose(from []float64, r *random.Stream) Move {
	d := len(from)
	move := Move{To: make([]float64, d), Independent: r.Float64() < m.Share}
	// The walk's scale is that of Roberts, Gelman and Gilks (1997). Some steps are
	// shorter, for targets that are narrower in places than their covariance.
	center, scale := from, 2.38/math.Sqrt(float64(d))
	switch {
	case move.Independent:
		var chiSquared float64
		for range freedom / 2 {
			chiSquared += 2 * r.Exponential()
		}
		center, scale = m.Mean, math.Sqrt(freedom/chiSquared)
	case r.Float64() < 0.25:
		scale /= 4
	}
	copy(move.To, center)
	for k := range d {
		z := scale * r.Normal()
		for j := k; j < d; j++ {
			move.To[j] += m.Factor[j*d+k] * z
		}
	}
	if move.Independent {
		ratio := (freedom + m.mahalanobis(move.To, m.Mean)) / (freedom + m.mahalanobis(from, m.Mean))
		move.LogRatio = float64(freedom+d) / 2 * vec.LogOf(ratio)
	}
	move.Distance = m.mahalanobis(move.To, from) / float64(2*d)
	return move
}

// mahalanobis returns |L⁻¹(a − b)|².
func (m Mixture) mahalanobis(a, b []float64) float64 {
	d := len(a)
	solved := make([]float64, 0, 16)
	var squares float64
	for j := range d {
		v := a[j] - b[j]
		for k, s := range solved {
			v -= m.Factor[j*d+k] * s
		}
		v /= m.Factor[j*d+j]
		solved = append(solved, v)
		squares += v * v
	}
	return squares
}

// Accept makes the Metropolis-Hastings decision. A NaN ratio is rejected.
func Accept(logRatio float64, r *random.Stream) bool { return -r.Exponential() < logRatio }

// Score records how far each of a mixture's two moves has carried the sampler.
type Score struct {
	Tries, Distance [2]float64 // the walk, then the independent move
	Accepted        int
}

// Add records a move.
func (s *Score) Add(move Move, accepted bool) {
	kind := 0
	if move.Independent {
		kind = 1
	}
	s.Tries[kind]++
	if accepted {
		s.Accepted++
		s.Distance[kind] += min(move.Distance, 4) // one leap from a far tail proves little
	}
}

// Share returns the share that the independent move has earned. Neither move is ever dropped.
func (s Score) Share() float64 {
	walk, independent := s.Distance[0]/(s.Tries[0]+1), s.Distance[1]/(s.Tries[1]+1)
	if walk+independent == 0 {
		return 0.5
	}
	return min(max(independent*independent/(independent*independent+walk*walk), 0.1), 0.95)
}

// Acceptance returns the fraction of moves accepted.
func (s Score) Acceptance() float64 { return float64(s.Accepted) / (s.Tries[0] + s.Tries[1]) }
