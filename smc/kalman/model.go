// Package kalman is the exact filter and smoother for linear Gaussian models.
//
// Use it where the model allows, as the right answer against which to test a particle
// filter, or, through [RaoBlackwell], for the linear part of a state inside one.
// As in the particle filter, the initial distribution describes the state at the
// first row, and a NaN measurement is missing.
package kalman

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/internal/kernel"
)

// Gaussian is a multivariate normal distribution.
type Gaussian struct {
	Mean       []float64
	Covariance mat.Symmetric // nil means zero
}

// SD returns the standard deviation of component i.
func (g Gaussian) SD(i int) float64 {
	if g.Covariance == nil {
		return 0
	}
	return math.Sqrt(max(g.Covariance.At(i, i), 0))
}

// System is how the state moves to one row, and is measured there:
//
//	x ← F·x + B + N(0, Q)
//	y = H·x + D + N(0, R)
//
// A nil F or H is the identity, and any other nil field is zero. Q and R are
// covariances, and may be singular. The package never changes a System.
type System struct {
	F mat.Matrix
	B []float64
	Q mat.Symmetric
	H mat.Matrix
	D []float64
	R mat.Symmetric
}

// Model is a linear Gaussian state-space model.
type Model struct {
	Initial Gaussian

	// System returns the system of a row, counted from 0. Row 0 is measured without a
	// move. It may be asked for a row more than once, and by a forecast for rows past the data.
	System func(step int) System
}

// Constant returns a [Model.System] that is the same at every row.
func Constant(s System) func(step int) System {
	return func(int) System { return s }
}

// ErrSingular means that the predicted covariance of a measurement is not positive
// definite, so that the measurement has no density.
var ErrSingular = errors.New("the measurement's predicted covariance is not positive definite; give it some noise in R")

// measurements returns how many values the system measures of a state of n.
func (s System) measurements(n int) int {
	if s.H == nil {
		return n
	}
	m, _ := s.H.Dims()
	return m
}

// checkShapes checks the system against a state of n components.
func (s System) checkShapes(n int) error {
	m := s.measurements(n)
	return errors.Join(
		checkMatrix("F", s.F, n, n), checkVector("B", s.B, n), checkMatrix("Q", s.Q, n, n),
		checkMatrix("H", s.H, m, n), checkVector("D", s.D, m), checkMatrix("R", s.R, m, m))
}

func checkMatrix(name string, a mat.Matrix, rows, columns int) error {
	if a == nil {
		return nil
	}
	if r, c := a.Dims(); r != rows || c != columns {
		return fmt.Errorf("%s is %d×%d, but must be %d×%d", name, r, c, rows, columns)
	}
	return nil
}

func checkVector(name string, v []float64, n int) error {
	if v != nil && len(v) != n {
		return fmt.Errorf("%s has %d values, but must have %d", name, len(v), n)
	}
	return nil
}

// checkCovariance refuses a matrix with a variance that is negative by more than rounding.
func checkCovariance(name string, c mat.Symmetric) error {
	if c == nil {
		return nil
	}
	correlation := standardize(c)
	var eigen mat.EigenSym
	if !kernel.AllFinite(correlation.RawSymmetric().Data) || !eigen.Factorize(correlation, false) || eigen.RawValues()[0] < -1e-9 {
		return fmt.Errorf("%s is not a covariance: it must be finite and positive semidefinite", name)
	}
	return nil
}

// standardize returns c with each component divided by its scale, so that components
// in very different units count alike.
func standardize(c mat.Symmetric) *mat.SymDense {
	n := c.SymmetricDim()
	correlation, scale := mat.NewSymDense(n, nil), make([]float64, n)
	for i := range n {
		if scale[i] = math.Sqrt(math.Abs(c.At(i, i))); scale[i] == 0 {
			scale[i] = 1
		}
		for j := range i + 1 {
			correlation.SetSym(i, j, c.At(i, j)/scale[i]/scale[j])
		}
	}
	return correlation
}

// present lists the values of y that are not missing.
func present(seen []int, y []float64, want int) ([]int, error) {
	seen = seen[:0]
	if len(y) != want && len(y) > 0 {
		return nil, fmt.Errorf("the row has %d values, but the system measures %d; use NaN for a missing one", len(y), want)
	}
	for k, v := range y {
		if math.IsInf(v, 0) {
			return nil, fmt.Errorf("value %d of the row is infinite; use NaN for a missing one", k)
		}
		if !math.IsNaN(v) {
			seen = append(seen, k)
		}
	}
	return seen, nil
}
