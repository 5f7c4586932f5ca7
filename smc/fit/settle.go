package fit

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/internal/sampler"
	"github.com/kish-smc/kish/smc/weighted"
)

// A swarm that has cooled stands still whether or not it is at the top. So after the first
// cycle of passes a search warms it again, and has settled when a cycle gains nothing.
const (
	firstCycle, laterCycle = 60, 30
	maxPasses              = 300
	judged                 = 8 // the last passes of a cycle, whose log-likelihoods say how high it got
)

// age returns how many passes' worth of cooling the next pass has had.
func (s *search) age() float64 {
	const warmed = 15
	pass := len(s.LogLikelihoods)
	if !s.Settles || pass < firstCycle {
		return float64(pass)
	}
	return warmed + float64((pass-firstCycle)%laterCycle)*(firstCycle-warmed)/laterCycle
}

// cycles reports whether the search is long enough to be judged by its cycles.
func (s *search) cycles() bool {
	return (s.Settles || s.Path == nil) && !s.climbs() && len(s.free) > 0 && s.plan.options.Iterations >= firstCycle
}

// goal returns how many passes the search is to make, as far as those so far can tell.
func (s *search) goal() int {
	least := s.plan.options.Iterations
	switch {
	case s.climbs():
		return s.climbGoal()
	case !s.cycles():
		return least
	}
	end := firstCycle + laterCycle
	for end < least || end < maxPasses && end <= len(s.LogLikelihoods) && s.gains(end) {
		end += laterCycle
	}
	return end
}

// settled reports whether the last passes gained nothing. A search too short to tell passes too.
func (s *search) settled() bool {
	if s.climbs() {
		return !s.rises(s.passes())
	}
	return !s.cycles() || !s.gains(s.passes())
}

// height returns the mean log-likelihood at the end of a cycle, and its variance.
func (s *search) height(end int) (mean, variance float64) {
	logs := slices.DeleteFunc(slices.Clone(s.LogLikelihoods[end-judged:end]), func(v float64) bool { return !num.Finite(v) })
	if len(logs) < 2 {
		return math.Inf(-1), 0
	}
	return weighted.Mean(logs, nil), sampleVariance(logs) / float64(len(logs))
}

// highest returns the end of the best cycle, of those up to a pass.
func (s *search) highest(passes int) int {
	best := firstCycle
	for end := best + laterCycle; end <= passes; end += laterCycle {
		top, _ := s.height(best)
		if own, _ := s.height(end); own > top {
			best = end
		}
	}
	return best
}

// gains reports whether the cycle that ends at a pass got clearly higher than all before.
func (s *search) gains(end int) bool {
	own, ownVariance := s.height(end)
	earlier, variance := s.height(s.highest(end - 1))
	return own-earlier > 0.3+2*math.Sqrt(ownVariance+variance)
}

// estimate averages the last quarter of the best cycle's passes, whose noise is mostly independent.
func (s *search) estimate() []float64 {
	end := s.passes()
	length := end
	if s.climbs() {
		length = 0
	} else if s.cycles() && end >= firstCycle {
		if end, length = s.highest(end), laterCycle; end == firstCycle {
			length = firstCycle
		}
	}
	return s.space.Values(sampler.Mean(s.Path[end-length/4 : end+1]))
}
