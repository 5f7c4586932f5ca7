package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/smc/weighted"
)

func (p *Plan) reportSearches(r *Result, units []*Unit) error {
	var (
		best   *search
		winner Search
		points []ProfilePoint
	)
	// Until any has been judged, the search that has got furthest stands in.
	better := func(a, b Search) bool {
		return cmp.Or(cmp.Compare(a.LogLikelihood, b.LogLikelihood), cmp.Compare(len(a.Path), len(b.Path))) > 0
	}
	for _, u := range units {
		s := u.algorithm.(*search)
		if s.passes() == 0 && s.Round == 0 {
			continue
		}
		found := s.result()
		if !u.state.Profile {
			if r.Searches = append(r.Searches, found); best == nil || better(found, winner) {
				best, winner = s, found
			}
		} else if u.Done() || s.Round > 0 {
			points = append(points, ProfilePoint{p.options.ProfileValues[u.state.Number], found.LogLikelihood, found.LogLikelihoodSE, math.NaN()})
		}
	}
	if best == nil {
		return fmt.Errorf("%w: no start has made a pass over the data", ErrNoResult)
	}
	for j, v := range winner.Values {
		r.Estimates[j].Value = v
	}
	r.LogLikelihood, r.LogLikelihoodSE = winner.LogLikelihood, winner.LogLikelihoodSE
	p.warnOfSearches(r, best)
	if p.options.Profile != "" {
		k, _ := find(p.parameters, p.options.Profile)
		r.Profile = newProfile(p.options.Profile, points, ProfilePoint{best.all(winner.Values)[k], r.LogLikelihood, r.LogLikelihoodSE, math.NaN()})
		if p.warnOfProfile(r); len(p.due(units)) > 0 {
			r.warn(Warning{Kind: WarnProfile, Parameter: p.options.Profile}, "the points of the profile are yet to be searched again from the best fit "+
				"and their neighbours, so some may be too low; finish the fit")
		}
	}
	p.reportFailures(r, units, "in %d pass or final filter %s; it was near %s", "in %d passes or final filters %s; the first was near %s")
	return nil
}

// present returns what the latest attempt has come to. Its likelihood is NaN until it is judged.
func (s *search) present() attempt {
	a := attempt{Round: s.Round, Work: s.passes() + len(s.final()), LogLikelihood: math.NaN(), SE: math.NaN()}
	if s.Path != nil {
		a.Values = s.estimate()
	}
	if final, replicates := s.final(), s.plan.options.Replicates; len(final) >= replicates {
		a.LogLikelihood, a.SE = weighted.LogMeanExp(final[:replicates])
	}
	return a
}

func (s *search) result() Search {
	best := s.bestBefore(math.MaxInt)
	found := Search{Index: s.Index(), Values: best.Values, LogLikelihood: best.LogLikelihood, LogLikelihoodSE: best.SE}
	if s.Path == nil {
		found.Path, found.PathLogLikelihood = [][]float64{best.Values}, []float64{math.NaN()}
		return found
	}
	found.PathLogLikelihood = append([]float64{math.NaN()}, s.LogLikelihoods[:s.passes()]...)
	for _, z := range s.Path[:s.passes()+1] {
		found.Path = append(found.Path, s.space.Values(z))
	}
	return found
}

// warnOfSearches checks IF2's starts against each other, and the best one against its box.
func (p *Plan) warnOfSearches(r *Result, best *search) {
	if !best.Done() {
		return
	}
	if !(r.LogLikelihoodSE <= 1) {
		r.warn(Warning{Kind: WarnParticles}, "the log-likelihood at the estimate is too noisy to compare (standard error %.2g); use more particles", r.LogLikelihoodSE)
	}
	if !best.settled() {
		r.warn(Warning{Kind: WarnMixing}, "the best search has not settled: it was still rising after %d passes, so the maximum is higher; "+
			"start again from this estimate, with more particles or iterations", best.passes())
	}
	done, agreeing := 0, 0
	for _, s := range r.Searches {
		if !math.IsNaN(s.LogLikelihood) {
			done++
		}
		if r.LogLikelihood-s.LogLikelihood <= 1+2*math.Hypot(r.LogLikelihoodSE, s.LogLikelihoodSE) {
			agreeing++
		}
	}
	if done > 1 && agreeing < 2 && best.Round == 0 {
		r.warn(Warning{Kind: WarnMixing}, "no other start came near the best log-likelihood, so there may be a higher one; use more starts, iterations or particles")
	}
	probes := best.Final[p.options.Replicates:]
	for j, box := range p.space {
		e := r.Estimates[j]
		if there, _ := weighted.LogMeanExp(probes[j*probesPerEdge : (j+1)*probesPerEdge]); there > r.LogLikelihood-1 {
			r.warn(Warning{Kind: WarnEdge, Parameter: e.Name}, "%s may be at the edge of its box: the likelihood is about as high next to %.4g as at the estimate; "+
				"widen the box or the prior if that limit is not real, or else fix the parameter", e.Name, nearerEdge(box.Axis, e.Value))
		}
	}
}

func (p *Plan) warnOfProfile(r *Result) {
	profile := r.Profile
	switch w := (Warning{Kind: WarnProfile, Parameter: profile.Name}); {
	case math.IsNaN(profile.Cutoff):
		r.warn(w, "an interval for %s needs at least five points of its profile with a finite log-likelihood", profile.Name)
	case math.IsInf(profile.Interval.Upper-profile.Interval.Lower, 0):
		r.warn(w, "the profile of %s has not fallen far enough at the end of its range, so the interval is open there; widen the range", profile.Name)
	default:
		inside := 0
		for _, point := range profile.Points {
			if profile.Interval.Lower <= point.Value && point.Value <= profile.Interval.Upper {
				inside++
			}
		}
		missed := slices.ContainsFunc(profile.Points, func(point ProfilePoint) bool { // A search can fall short, but not overshoot.
			return point.LogLikelihood > profile.Cutoff && point.LogLikelihood-point.Smoothed > 0.5+3*point.LogLikelihoodSE
		})
		if inside < 3 || missed {
			r.warn(w, "the interval for %s rests on too few points of the profile; profile again with more, or over a narrower range", profile.Name)
		}
	}
	for i, point := range profile.Points {
		if inDip(profile.Points, i) {
			r.warn(Warning{Kind: WarnProfile, Parameter: profile.Name}, "the search at %s = %.6g stayed below both its neighbours, so the curve leaves it out; "+
				"use more particles, unless the likelihood has two modes", profile.Name, point.Value)
		}
	}
	for _, point := range profile.Points {
		if point.LogLikelihood-r.LogLikelihood > 1+2*math.Hypot(point.LogLikelihoodSE, r.LogLikelihoodSE) {
			r.warn(Warning{Kind: WarnMixing, Parameter: profile.Name}, "the profile found a higher log-likelihood, at %s = %.6g, than any start did; start there", profile.Name, point.Value)
			return
		}
	}
}
