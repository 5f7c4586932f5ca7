package run

import (
	"github.com/kish-smc/kish/internal/num"
)

// result returns that of the one series, or else pools those of all.
func (j *job) result() *Result {
	var groups []*Result
	for _, r := range j.runners {
		if r.taken() > 0 {
			r.result.Checks.finish(r, len(j.runners))
			groups = append(groups, &r.result)
		}
	}
	if groups[0].Series.WarnOfNotes(); !j.isPanel() {
		return groups[0]
	}
	first := groups[0]
	all := &Result{Series: first.Series, Settings: first.Settings, Inference: first.Inference, Smoother: first.Smoother, Draws: first.Draws, Groups: groups}
	for _, g := range groups {
		all.add(g)
	}
	for name, check := range all.Checks {
		if misfit, p := check.Diagnosis(); misfit != "" {
			warnOfMisfit(j.Rows.Warn, name, "", misfit, p)
		}
	}
	return all
}

// add pools a series with those before it. Their Monte Carlo errors are independent.
func (all *Result) add(g *Result) {
	all.LogLikelihood, all.LogLikelihoodSE = all.LogLikelihood+g.LogLikelihood, num.Hypot(all.LogLikelihoodSE, g.LogLikelihoodSE)
	all.Skipped, all.Gated, all.Rescued, all.Resumed = all.Skipped+g.Skipped, all.Gated+g.Gated, all.Rescued+g.Rescued, all.Resumed+g.Resumed
	if all.ESS.add(g.ESS); !g.Verdict.Reliable() && (all.Verdict.Reliable() || g.Verdict.From < all.Verdict.From) {
		all.Verdict = g.Verdict
	}
	if all.Smoother.Bytes = max(all.Smoother.Bytes, g.Smoother.Bytes); g.Smoother.MinESS < all.Smoother.MinESS {
		all.Smoother.MinESS, all.Smoother.MinAt = g.Smoother.MinESS, g.Smoother.MinAt
	}
	for name, squares := range g.Errors.Sums {
		if all.Errors.Sums == nil {
			all.Errors.Sums = map[string]Squares{}
		}
		all.Errors.Sums[name] = Squares{all.Errors.Sums[name].Sum + squares.Sum, all.Errors.Sums[name].Rows + squares.Rows}
	}
	for name, check := range g.Checks {
		if all.Checks == nil {
			all.Checks = Checks{}
		}
		pooled := all.Checks[name]
		for bin, count := range check.Histogram {
			pooled.Histogram[bin] += count
		}
		pooled.Serial.Count, pooled.Serial.Sum = pooled.Serial.Count+check.Serial.Count, pooled.Serial.Sum+check.Serial.Sum
		for lag, product := range check.Serial.Products {
			pooled.Serial.Products[lag] += product
		}
		all.Checks[name] = pooled
	}
}

func (t *ESS) add(other ESS) {
	if t.Steps == 0 || other.Min < t.Min {
		t.Min, t.MinAt, t.MinLine = other.Min, other.MinAt, other.MinLine
	}
	t.Steps, t.Resamples, t.Collapses, t.Sum = t.Steps+other.Steps, t.Resamples+other.Resamples, t.Collapses+other.Collapses, t.Sum+other.Sum
}
