package replay

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/num"
)

// Batch holds one element per action or token. Sequences are laid end to end.
type Batch struct {
	LogProbs         []float64 // log π, under the current policy
	BehaviorLogProbs []float64 // log π_old
	Advantages       []float64
	// Mask is true for the tokens that count, and nil if all do. The others, such as
	// prompts and padding, may hold anything, NaN included.
	Mask []bool
}

// Ratios returns the ratios r = π/π_old of the tokens that count, for [P3OOptions].
func (b Batch) Ratios() (ess.Accumulator, error) {
	var ratios ess.Accumulator
	n := len(b.LogProbs)
	if len(b.BehaviorLogProbs) != n || (b.Mask != nil && len(b.Mask) != n) {
		return ratios, fmt.Errorf("a batch has %d log-probabilities, but %d behaviour log-probabilities and a mask of %d", n, len(b.BehaviorLogProbs), len(b.Mask))
	}
	for i, logProb := range b.LogProbs {
		if !b.counts(i) {
			continue
		}
		if logRatio := logProb - b.BehaviorLogProbs[i]; !num.Finite(logRatio) || ratios.AddLogWeight(logRatio) != nil {
			return ess.Accumulator{}, fmt.Errorf("token %d has log-probability %v and behaviour log-probability %v: both must be finite, or the token masked", i, logProb, b.BehaviorLogProbs[i])
		}
	}
	return ratios, nil
}

func (b Batch) counts(i int) bool { return b.Mask == nil || b.Mask[i] }

// P3OOptions are the settings of [P3O].
type P3OOptions struct {
	// Pooled is for a batch that is split among workers: the merged [Batch.Ratios] of
	// all its parts, this one included. The ESS and the number of tokens then come
	// from it, so the parts' losses and gradients add up to those of the whole.
	// Empty means that the batch is whole.
	Pooled ess.Accumulator
}

// Objective is the result of [P3O].
type Objective struct {
	Loss     float64   // to be minimised: PolicyLoss + (1 − Fraction)·KL
	Gradient []float64 // of Loss, in each of Batch.LogProbs; 0 where masked

	PolicyLoss float64 // the mean of −min(r, e)·A·log π
	KL         float64 // the mean of log r + 1/r − 1
	Tokens     int     // the number that the means are over
	ESS        float64 // (Σr)²/Σr²
	Fraction   float64 // e = ESS/Tokens: the ratio clip, and 1 less the KL coefficient
}

// P3O returns the objective of Fakoor, Chaudhari and Smola (2019, P3O: policy-on
// policy-off policy optimization), in the form that the FeynRL trainer uses. With
// r = π/π_old and e = ESS/n, the loss is the mean over the n tokens that count of
//
//	−min(r, e)·A·log π + (1 − e)·(log r + 1/r − 1).
//
// On fresh data e is 1, and this is the plain policy gradient. As the data go stale,
// e tightens the clip and strengthens the pull back to π_old. The gradient, which
// reuses dst, holds min(r, e) and e constant.
//
// Nothing is clamped, so a ratio under about 1e-308 is an error. The error is
// [ErrNoData] if no token counts.
func P3O(dst []float64, batch Batch, options P3OOptions) (Objective, error) {
	ratios, err := batch.Ratios()
	if err != nil {
		return Objective{}, err
	}
	switch pooled := options.Pooled.Len(); {
	case len(batch.Advantages) != len(batch.LogProbs):
		return Objective{}, fmt.Errorf("a batch has %d log-probabilities, but %d advantages", len(batch.LogProbs), len(batch.Advantages))
	case pooled > 0 && pooled < ratios.Len():
		return Objective{}, fmt.Errorf("the pool has %d ratios, so it cannot include the %d of this batch", pooled, ratios.Len())
	case pooled > 0:
		ratios = options.Pooled
	case ratios.Len() == 0:
		return Objective{}, fmt.Errorf("%w: the batch has no unmasked token", ErrNoData)
	}
	e, n := ratios.Fraction(), float64(ratios.Len())
	o := Objective{Tokens: ratios.Len(), ESS: ratios.ESS(), Fraction: e}
	o.Gradient = num.Resize(dst, len(batch.LogProbs))
	for i, logProb := range batch.LogProbs {
		if !batch.counts(i) {
			o.Gradient[i] = 0
			continue
		}
		logRatio := logProb - batch.BehaviorLogProbs[i]
		push := min(math.Exp(logRatio), e) * batch.Advantages[i]
		pull := math.Expm1(-logRatio) // 1/r − 1
		if !num.Finite(push) || !num.Finite(pull) {
			return Objective{}, fmt.Errorf("token %d has advantage %v and log ratio %v, so its loss is not finite: mask it, or evict its data", i, batch.Advantages[i], logRatio)
		}
		o.PolicyLoss -= push * logProb / n
		o.KL += (logRatio + pull) / n
		o.Gradient[i] = -(push + (1-e)*pull) / n
	}
	o.Loss = o.PolicyLoss + (1-e)*o.KL
	return o, nil
}
