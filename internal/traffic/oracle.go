package traffic

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/smc/kalman"
)

// Glide is one step of the model cv, for package kalman. The state is x, y, vx and vy.
func Glide(q, dt, sd float64) kalman.System {
	a, b, c := q*dt*dt*dt/3, q*dt*dt/2, q*dt
	return kalman.System{
		F: mat.NewDense(4, 4, []float64{1, 0, dt, 0, 0, 1, 0, dt, 0, 0, 1, 0, 0, 0, 0, 1}),
		Q: mat.NewSymDense(4, []float64{a, 0, b, 0, 0, a, 0, b, b, 0, c, 0, 0, b, 0, c}),
		H: mat.NewDense(2, 4, []float64{1, 0, 0, 0, 0, 1, 0, 0}),
		R: mat.NewDiagDense(2, []float64{sd * sd, sd * sd}),
	}
}

// AtRest is a prior about a place, with no mean velocity.
func AtRest(x, y, posSD, velSD float64) kalman.Gaussian {
	p, v := posSD*posSD, velSD*velSD
	return kalman.Gaussian{Mean: []float64{x, y, 0, 0}, Covariance: mat.NewDiagDense(4, []float64{p, p, v, v})}
}

// Oracle returns the estimates of a Kalman smoother that is told every association, birth and death.
func Oracle(ctx context.Context, paths []Path) (*Positions, error) {
	estimates := new(Positions)
	for _, p := range paths {
		var rows [][]float64
		for _, z := range p.Seen {
			rows = append(rows, z[:])
		}
		model := kalman.Model{Initial: AtRest(p.At[0][0], p.At[0][1], side, Scene(1).VelSD), System: kalman.Constant(Glide(q, 1, sd))}
		result, err := kalman.Smooth(ctx, model, rows)
		if err != nil {
			return nil, err
		}
		for k, g := range result.Smoothed {
			estimates.Add(float64(p.First+k), g.Mean[0], g.Mean[1])
		}
	}
	return estimates, nil
}
