package fit

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// An attempt is what one search of a unit came to.
type attempt struct {
	Round, Work       int // Work counts its passes and final filters.
	Values            []float64
	LogLikelihood, SE float64
}

// exceeds reports whether one log-likelihood is clearly above another.
func (a attempt) exceeds(b attempt) bool {
	if math.IsInf(b.LogLikelihood, -1) {
		return a.LogLikelihood > b.LogLikelihood
	}
	return a.LogLikelihood-b.LogLikelihood > 0.3+2*math.Hypot(a.SE, b.SE)
}

// bestBefore returns the best of the attempts that were begun before a round of review. Unless
// one has finished, it is the present one.
func (s *search) bestBefore(round int) attempt {
	all := append(slices.Clip(s.Earlier), s.present())
	all = slices.DeleteFunc(slices.Clone(all), func(a attempt) bool { return a.Round >= round })
	return slices.MaxFunc(all, func(a, b attempt) int { return cmp.Compare(a.LogLikelihood, b.LogLikelihood) })
}

const reviewRounds = 4

// Review looks over a profile once every unit has finished, and reopens and returns those that
// should search again. Each point does so once, from the best fit and its neighbours; and again
// if a neighbour has since got higher, or if it lies in a dip. The best start does if a point has
// beaten it. Run them, and ask again until there are none; [Plan.Run] does that itself.
//
// A round depends only on the earlier ones, so it gives the same result after an interruption.
func (p *Plan) Review(units []*Unit) (reopened []*Unit) {
	for _, d := range p.due(units) {
		d.search.reopen(d.round, d.sources)
		reopened = append(reopened, d.search.Unit)
	}
	return reopened
}

// A reopening is a search that is due, and the values of all parameters to start it from.
type reopening struct {
	search  *search
	round   int
	sources [][]float64
}

// due returns those of the next round that has any.
func (p *Plan) due(units []*Unit) (due []reopening) {
	if p.options.Profile == "" || len(units) != p.Len() {
		return nil
	}
	var starts, points []*search
	round := 1
	for _, u := range units {
		if u == nil || !u.Done() || !u.state.IF2.Settles {
			return nil
		} else if round = max(round, u.state.IF2.Round); u.state.Profile {
			points = append(points, u.algorithm.(*search))
		} else {
			starts = append(starts, u.algorithm.(*search))
		}
	}
	slices.SortFunc(starts, func(a, b *search) int { return cmp.Compare(a.Index(), b.Index()) })
	slices.SortFunc(points, func(a, b *search) int { return cmp.Compare(a.heldValue(), b.heldValue()) })
	for ; round <= reviewRounds && due == nil; round++ {
		for s, sources := range dueIn(round, starts, points) {
			if s.Round < round && len(s.free) > 0 {
				due = append(due, reopening{s, round, sources})
			}
		}
	}
	slices.SortFunc(due, func(a, b reopening) int { return cmp.Compare(a.search.Index(), b.search.Index()) })
	return due
}

func (s *search) heldValue() float64 { return s.plan.options.ProfileValues[s.state.Number] }

// dueIn returns the searches of a round, each with the values of all parameters to start from.
func dueIn(round int, starts, points []*search) map[*search][][]float64 {
	highest := func(list []*search) *search {
		return slices.MaxFunc(list, func(a, b *search) int {
			return cmp.Compare(a.bestBefore(round).LogLikelihood, b.bestBefore(round).LogLikelihood)
		})
	}
	values := func(s *search) []float64 { return s.all(s.bestBefore(round).Values) }
	due, fit, peak := map[*search][][]float64{}, highest(starts), highest(points)
	if peak.bestBefore(round).exceeds(fit.bestBefore(round)) {
		due[fit] = [][]float64{values(peak)}
	}
	for i, s := range points {
		own, sources, above, again := s.bestBefore(round), [][]float64{values(fit)}, 0, round == 1
		for _, other := range points[max(i-1, 0):min(i+2, len(points))] {
			if theirs := other.bestBefore(round); other != s {
				if sources = append(sources, values(other)); theirs.exceeds(own) {
					above, again = above+1, again || round > 1 && theirs.exceeds(other.bestBefore(round-1))
				}
			}
		}
		if again || above == 2 {
			due[s] = sources
		}
	}
	return due
}

func (s *search) reopen(round int, sources [][]float64) {
	next := searchState{Settles: true, Round: round, Earlier: append(s.Earlier, s.present())}
	for _, all := range sources {
		own := make([]float64, len(s.free))
		for j, k := range s.free {
			own[j] = s.space[j].Value(min(max(s.space[j].Coordinate(min(max(all[k], s.space[j].Lower), s.space[j].Upper)), -farthest), farthest))
		}
		next.Sources = append(next.Sources, own)
	}
	*s.searchState = next
}

// beginAgain makes a swarm of the sources, and starts the path at the likeliest.
func (s *search) beginAgain(ctx context.Context) error {
	var swarm [][]float64
	best, top := 0, math.Inf(-1)
	for i, values := range s.Sources {
		v, err := s.likelihood.estimate(ctx, values, s.effort(1), s.seed(forStarting, s.Round))
		if swarm = append(swarm, s.space.Coordinates(values)); cancelled(err) {
			return err
		} else if v > top {
			best, top = i, v
		}
	}
	s.Swarm, s.Path = swarm, [][]float64{swarm[best]}
	return nil
}
