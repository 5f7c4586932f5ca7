package kalman

import (
	"cmp"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/internal/gauss"
	"github.com/kish-smc/kish/internal/num"
)

// A Stepper is a Kalman filter (Kalman 1960) that takes one move or measurement at a time, in
// any order, and keeps no history. It works on square roots of covariances, so a vague start
// costs it no accuracy. After an error its state is as it was.
type Stepper struct {
	belief        gauss.Belief
	data, before  []float64
	work          []float64
	logLikelihood float64
}

// NewStepper returns a filter that starts from the given distribution.
func NewStepper(initial Gaussian) (*Stepper, error) {
	n := len(initial.Mean)
	if n == 0 {
		return nil, errors.New("a Kalman model needs Initial.Mean and System")
	}
	if err := cmp.Or(checkMatrix("the initial covariance", initial.Covariance, n, n), checkCovariance("the initial covariance", initial.Covariance)); err != nil {
		return nil, err
	}
	s := &Stepper{data: make([]float64, gauss.Size(n, true)), work: make([]float64, gauss.Work(n, n))}
	s.belief = gauss.In(s.data, n)
	return s, s.Predict(System{B: initial.Mean, Q: initial.Covariance})
}

// Predict moves the state by the system's F, B and Q.
func (s *Stepper) Predict(system System) error {
	n := s.belief.N
	if err := system.checkShapes(n); err != nil {
		return err
	} else if err := checkCovariance("Q", system.Q); err != nil {
		return err
	}
	root, equations := make([]float64, n*n), make([]float64, 0, n*(2*n+1))
	load(general(n, n, root), system.Q, 0)
	num.Cholesky(root, n)
	for i := range n {
		clear(root[i*n+i+1 : (i+1)*n])
		equations = append(appendEquation(equations, system.B, system.F, i, n), root[i*n:][:n]...)
	}
	s.before = append(s.before[:0], s.data...)
	s.belief.Move(equations, s.work)
	return s.keep(nil)
}

// appendEquation appends offset i and row i of a matrix of n columns.
func appendEquation(dst, offsets []float64, a mat.Matrix, i, n int) []float64 {
	if dst = append(dst, 0); offsets != nil {
		dst[len(dst)-1] = offsets[i]
	}
	for j := range n {
		dst = append(dst, element(a, i, j, 1))
	}
	return dst
}

// keep goes back to the state before, if there is an error or the new one is not finite.
func (s *Stepper) keep(err error) error {
	if !s.belief.IsFinite() {
		err = errNotFinite
	}
	if err != nil {
		copy(s.data, s.before)
	}
	return err
}

// Update takes in a measurement by the system's H, D and R, and returns its log density. One
// with some values NaN is weighed on the others, and an empty one is wholly missing.
func (s *Stepper) Update(system System, y []float64) (logLikelihood float64, err error) {
	n := s.belief.N
	if err := system.checkShapes(n); err != nil {
		return 0, err
	}
	seen, err := present(nil, y, system.measurements(n))
	if err = cmp.Or(err, checkCovariance("R", system.R)); err != nil {
		return 0, err
	}
	// Taking from each value what the noise of those before it explains makes them independent.
	m := len(seen)
	root, equations := make([]float64, m*m), make([][]float64, m)
	for i, k := range seen {
		for j, l := range seen {
			root[i*m+j] = element(system.R, k, l, 0)
		}
	}
	num.Cholesky(root, m)
	s.before = append(s.before[:0], s.data...)
	for i, k := range seen {
		equations[i] = appendEquation(nil, system.D, system.H, k, n)
		equations[i][0] -= y[k]
		for j := range i {
			if root[j*m+j] > 0 {
				floats.AddScaled(equations[i], -root[i*m+j]/root[j*m+j], equations[j])
			}
		}
		miss, sd := s.belief.Observe(append(equations[i], root[i*m+i]), 0, s.work)
		if logLikelihood += gauss.LogDensity(miss, sd); sd == 0 {
			err = ErrSingular
		} else if !num.Finite(miss + sd) {
			err = errNotFinite
		}
	}
	if err = s.keep(err); err != nil {
		return 0, err
	}
	s.logLikelihood += logLikelihood
	return logLikelihood, nil
}

// State returns a copy of the state's distribution.
func (s *Stepper) State() Gaussian { return gaussianOf(s.belief) }

// LogLikelihood returns that of all measurements so far.
func (s *Stepper) LogLikelihood() float64 { return s.logLikelihood }

func gaussianOf(b gauss.Belief) Gaussian {
	covariance := mat.NewSymDense(b.N, nil)
	for i := range b.N {
		for j := range i + 1 {
			covariance.SetSym(i, j, b.Covariance(i, j))
		}
	}
	return Gaussian{Mean: slices.Clone(b.Mean[:b.N]), Covariance: covariance}
}
