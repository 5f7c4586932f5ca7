package shift

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// regress returns each row's log odds of being from the target, by ridge logistic regression,
// and the loss's Hessian. It uses Newton's method, halving a step until the loss falls; the
// loss is strictly convex.
func (d *design) regress(ctx context.Context) ([]float64, *mat.Cholesky, error) {
	const maxSteps, tolerance = 200, 1e-10 // the tolerance is relative to the loss
	size := len(d.penalties)
	b, trial, logOdds := make([]float64, size), make([]float64, size), make([]float64, d.rows)
	b[0] = math.Log(float64(d.rows-d.sourceRows) / float64(d.sourceRows))
	loss := d.loss(logOdds, b)
	for range maxSteps {
		gradient, hessian, err := d.derivatives(ctx, logOdds, b)
		if err != nil {
			return nil, nil, err
		}
		var cholesky mat.Cholesky
		var step mat.VecDense
		if !cholesky.Factorize(hessian) || cholesky.SolveVecTo(&step, gradient) != nil {
			break
		}
		gain := mat.Dot(gradient, &step) // twice the fall in the loss that the step promises
		done := gain < tolerance*(1+loss)
		for length, before := 1.0, loss; ; length /= 2 {
			floats.AddScaledTo(trial, b, -length, step.RawVector().Data)
			if loss = d.loss(logOdds, trial); done || loss <= before-length*gain/4 || length < tolerance {
				break
			}
		}
		if done {
			return logOdds, &cholesky, nil
		}
		b, trial = trial, b
	}
	return nil, nil, fmt.Errorf("the logistic regression did not converge on its %d terms: raise the penalty", size)
}

// loss returns the penalised log loss at the coefficients b, and sets logOdds.
func (d *design) loss(logOdds, b []float64) (loss float64) {
	var r row
	for i := range d.rows {
		d.fill(&r, i)
		score := r.dot(b)
		logOdds[i] = score
		if i >= d.sourceRows {
			score = -score
		}
		loss += max(score, 0) + math.Log1p(math.Exp(-math.Abs(score)))
	}
	for k, penalty := range d.penalties {
		loss += penalty * b[k] * b[k] / 2
	}
	return loss
}

// derivatives takes the log odds that loss set for b.
func (d *design) derivatives(ctx context.Context, logOdds, b []float64) (*mat.VecDense, *mat.SymDense, error) {
	size := len(b)
	gradient, upper := make([]float64, size), make([]float64, size*size)
	var r row
	for i, score := range logOdds {
		if i%1024 == 0 && ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		d.fill(&r, i)
		p := 1 / (1 + math.Exp(-score))
		residual, curvature := p, p*(1-p)
		if i >= d.sourceRows {
			residual--
		}
		r.addTo(gradient, residual)
		for j, v := range r.dense {
			line := upper[j*size:][:size]
			floats.AddScaled(line[j:d.dense], curvature*v, r.dense[j:])
			for _, k := range r.ones {
				line[k] += curvature * v
			}
		}
		for at, j := range r.ones {
			for _, k := range r.ones[at:] {
				upper[j*size+k] += curvature
			}
		}
	}
	for k, penalty := range d.penalties {
		gradient[k] += penalty * b[k]
		upper[k*size+k] += penalty
	}
	return mat.NewVecDense(size, gradient), mat.NewSymDense(size, upper), nil
}
