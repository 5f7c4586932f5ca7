package fit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kish-smc/kish/smc/weighted"
)

// posterior is the report of a method that draws from the posterior.
type posterior struct {
	figures  func(*Unit) Chain // all but the index and the draws
	noResult string            // why there are no draws yet
	cure     string            // for poor mixing
}

func (m posterior) report(p *Plan, r *Result, units []*Unit) error {
	drawn := slices.DeleteFunc(slices.Clone(units), func(u *Unit) bool { return len(u.state.Draws) == 0 })
	if len(drawn) == 0 {
		return fmt.Errorf("%w: %s", ErrNoResult, m.noResult)
	}
	var evidence []float64
	for _, u := range drawn {
		c := m.figures(u)
		c.Index = u.Index()
		for _, draw := range u.state.Draws[:min(len(u.state.Draws), p.options.Iterations)] {
			c.Draws = append(c.Draws, slices.Clone(draw))
		}
		r.Chains, evidence = append(r.Chains, c), append(evidence, c.LogEvidence)
	}
	for j, e := range r.Estimates {
		r.Estimates[j] = summarize(e.Name, r.Draws(e.Name))
	}
	r.LogEvidence, r.LogEvidenceSE = weighted.LogMeanExp(evidence)
	p.warnOfMixing(r, m.cure)
	p.warnOfNoise(r, drawn)
	p.warnOfPriors(r)
	p.reportFailures(r, units, "%d proposal was rejected because %s; it was at %s", "%d proposals were rejected because %s; the first was at %s")
	return nil
}

// warnOfMixing applies the limits of Vehtari et al. (2021).
func (p *Plan) warnOfMixing(r *Result, cure string) {
	const maxRHat, minESS = 1.01, 400
	units := p.method.Unit + "s"
	for _, e := range r.Estimates {
		switch w := (Warning{Kind: WarnMixing, Parameter: e.Name}); {
		case math.IsNaN(e.RHat):
			r.warn(w, "the draws of %s are too few, or never moved, so they cannot be checked; %s", e.Name, cure)
		case e.RHat > 1.1:
			r.warn(w, "the %s have not mixed: they disagree about %s (R-hat %.2f, which should be below %g), so do not use these estimates; "+
				"%s, and if they still disagree look for a second mode or a parameter that the data cannot determine", units, e.Name, e.RHat, maxRHat, cure)
		case e.RHat >= maxRHat:
			r.warn(w, "the %s have not quite mixed for %s (R-hat %.3f, which should be below %g); %s", units, e.Name, e.RHat, maxRHat, cure)
		case e.BulkESS < minESS:
			r.warn(w, "the draws of %s are worth only %.0f independent ones, and %d are needed for a reliable mean; %s", e.Name, e.BulkESS, minESS, cure)
		case !(e.TailESS >= minESS/2):
			r.warn(w, "the tails of %s have seen too few independent draws for a reliable interval; %s", e.Name, cure)
		}
	}
	if r.LogEvidenceSE > 0.5 {
		r.warn(Warning{Kind: WarnMixing}, "the runs disagree about the log evidence (standard error %.2g), so it is likely to be too low; %s", r.LogEvidenceSE, cure)
	}
}

// warnOfNoise reports too few particles, and the rows to blame.
func (p *Plan) warnOfNoise(r *Result, units []*Unit) {
	var variances, surged []float64
	w := Warning{Kind: WarnParticles}
	for _, u := range units {
		switch chain := &u.state.PMMH; {
		case chain.Noise.AtCap > 0:
			variances, surged = append(variances, chain.Noise.AtCap), append(surged, chain.Noise.Variance)
		// A count that was given is left alone until the noise does real harm.
		case chain.Noise.Variance > 3 || chain.capped(p.options, chain.Noise.Variance):
			variances = append(variances, chain.Noise.Variance)
		default:
			continue
		}
		w.Steps = append(w.Steps, u.state.PMMH.Noise.Rows...)
	}
	if len(variances) == 0 {
		return
	}
	slices.Sort(w.Steps)
	w.Steps = slices.Compact(w.Steps)
	count := fmt.Sprintf("the particle count reached its cap of %d", p.options.MaxParticles)
	if p.options.Particles > 0 {
		count = fmt.Sprintf("%d particles are too few", p.options.Particles)
	}
	blame := "No single row is to blame"
	if len(w.Steps) > 0 {
		names := make([]string, len(w.Steps))
		for i, step := range w.Steps {
			names[i] = p.rowName(step)
		}
		blame = "Much of the noise comes from " + strings.Join(names, " and ") + ": look there for an outlier"
	}
	if len(surged) > 0 {
		blame += ". The fit moved particles there from the other rows, and now " + describeNoise(surged)
	}
	r.warn(w, "%s: %s, against a target variance of %g. %s. Noise slows mixing but does not bias the draws; if R-hat or ESS is poor, use more particles",
		count, describeNoise(variances), targetVariance, blame)
}

func describeNoise(variances []float64) string {
	finite := slices.DeleteFunc(slices.Clone(variances), func(v float64) bool { return math.IsInf(v, 1) })
	if len(finite) == 0 {
		return "some filters fail outright"
	}
	return fmt.Sprintf("the log-likelihood has variance %.2g", weighted.Mean(finite, nil))
}

// warnOfPriors reports draws that pile up against an end of their prior, or lie far out in its tail.
func (p *Plan) warnOfPriors(r *Result) {
	for j, e := range r.Estimates {
		prior, w := p.space[j], Warning{Kind: WarnEdge, Parameter: e.Name}
		// The ratio is 0.1 where the density is flat up to the end, and less if it rises.
		atLower, atUpper := (e.Q05-prior.Lower)/(e.Q50-prior.Lower) < 0.15, (prior.Upper-e.Q95)/(prior.Upper-e.Q50) < 0.15
		end, support := prior.Upper, p.parameters[p.free[j]].support()
		if atLower {
			end = prior.Lower
		}
		inTail := e.Q50 < prior.Quantile(0.005) || e.Q50 > prior.Quantile(0.995)
		switch {
		case atLower && atUpper:
			r.warn(w, "the draws of %s reach both edges of its prior, %g and %g, so the prior sets its interval; "+
				"the data say little about it, or the prior is too narrow", e.Name, prior.Lower, prior.Upper)
		case (atLower || atUpper) && support.Contains(end):
			r.warn(w, "%s is at the edge of its prior: its draws pile up against %g; widen the prior, unless that limit is real", e.Name, end)
		case atLower || atUpper:
			r.warn(w, "%s is at the edge of its prior: its draws pile up against %g, which it cannot pass; "+
				"the data bound it on one side only, so consider fixing it", e.Name, end)
		case inTail && prior.LogProb(e.Q50) < prior.LogProb(prior.Quantile(0.5))-1:
			r.warn(w, "%s is at the edge of its prior: %.4g lies in the outer 1%%, so the prior is pulling against the data; "+
				"check the data's units, or widen the prior", e.Name, e.Q50)
		}
	}
}
