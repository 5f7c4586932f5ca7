package kalman

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/internal/kernel"
)

// belief is a Gaussian in flat storage, which the steps change in place. It can lie
// inside a particle.
type belief struct {
	x, p blas64.General // the mean as a column, and the covariance
}

func beliefSize(n int) int { return n + n*n }

func beliefIn(data []float64, n int) belief {
	return belief{x: general(n, 1, data[:n]), p: general(n, n, data[n:beliefSize(n)])}
}

func (b belief) set(g Gaussian) error {
	n := b.x.Rows
	if len(g.Mean) != n {
		return fmt.Errorf("the initial mean has %d values, but must have %d", len(g.Mean), n)
	}
	if err := checkMatrix("the initial covariance", g.Covariance, n, n); err != nil {
		return err
	}
	copy(b.x.Data, g.Mean)
	load(b.p, g.Covariance, 0)
	return b.checkFinite()
}

func (b belief) gaussian() Gaussian {
	n := b.x.Rows
	data := append(append(make([]float64, 0, beliefSize(n)), b.x.Data...), b.p.Data...)
	return Gaussian{Mean: data[:n:n], Covariance: mat.NewSymDense(n, data[n:])}
}

var errNotFinite = errors.New("a mean or covariance is not finite; look for NaN or overflow in the model")

func (b belief) checkFinite() error {
	if !kernel.AllFinite(b.x.Data) || !kernel.AllFinite(b.p.Data) {
		return errNotFinite
	}
	return nil
}

// workspace holds the temporaries of one step, so that a step allocates nothing.
type workspace struct {
	data []float64
	used int
	seen []int
}

func (w *workspace) matrix(rows, columns int) blas64.General {
	size := rows * columns
	if w.used+size > len(w.data) { // Earlier matrices keep the old array.
		w.data = make([]float64, 2*(w.used+size))
	}
	w.used += size
	data := w.data[w.used-size : w.used]
	clear(data)
	return general(rows, columns, data)
}

// transform sets to the distribution of A·x + offset + N(0, noise), where x has the
// distribution from. They may be the same belief.
func (w *workspace) transform(to, from belief, a mat.Matrix, offset []float64, noise mat.Matrix) error {
	w.used = 0
	m, n := to.x.Rows, from.x.Rows
	dense, mean, ap := w.matrix(m, n), w.matrix(m, 1), w.matrix(m, n)
	load(dense, a, 1)
	copy(mean.Data, offset)
	addProduct(mean, 1, dense, from.x)
	addProduct(ap, 1, dense, from.p)
	copy(to.x.Data, mean.Data)
	load(to.p, noise, 0)
	addProductT(to.p, ap, dense)
	symmetrize(to.p)
	return to.checkFinite()
}

// predict moves b on by one row: x = F·x + B and P = F·P·Fᵀ + Q.
func (w *workspace) predict(b belief, s System) error { return w.transform(b, b, s.F, s.B, s.Q) }

// innovation is what the present values of a measurement add to a belief.
type innovation struct {
	h, r          blas64.General    // the rows, and for R the columns, of those values
	residual      blas64.General    // y − H·x − D
	hp            blas64.General    // H·P
	root          blas64.Triangular // Cholesky factor of S = H·P·Hᵀ + R
	logLikelihood float64
}

func (w *workspace) innovate(b belief, s System, y []float64) (v innovation, err error) {
	if w.seen, err = present(w.seen, y, s.measurements(b.x.Rows)); err != nil || len(w.seen) == 0 {
		return v, err
	}
	w.used = 0
	m, n := len(w.seen), b.x.Rows
	v.h, v.r, v.residual, v.hp = w.matrix(m, n), w.matrix(m, m), w.matrix(m, 1), w.matrix(m, n)
	for i, k := range w.seen {
		for j := range n {
			v.h.Data[i*n+j] = element(s.H, k, j, 1)
		}
		for j, l := range w.seen {
			v.r.Data[i*m+j] = element(s.R, k, l, 0)
		}
		v.residual.Data[i] = y[k]
		if s.D != nil {
			v.residual.Data[i] -= s.D[k]
		}
	}
	addProduct(v.residual, -1, v.h, b.x)
	addProduct(v.hp, 1, v.h, b.p)
	covariance := w.matrix(m, m)
	copy(covariance.Data, v.r.Data)
	addProductT(covariance, v.hp, v.h)
	if err := (belief{v.residual, covariance}).checkFinite(); err != nil {
		return v, err
	}
	var ok bool
	if v.root, ok = lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: m, Stride: m, Data: covariance.Data}); !ok {
		return v, ErrSingular
	}
	z := w.matrix(m, 1)
	copy(z.Data, v.residual.Data)
	blas64.Trsm(blas.Left, blas.Trans, 1, v.root, z)
	for i, zi := range z.Data {
		v.logLikelihood -= 0.5*(math.Log(2*math.Pi)+zi*zi) + math.Log(v.root.Data[i*m+i])
	}
	return v, nil
}

// update conditions b on y, and returns log p(y). The covariance takes Joseph's form,
// (I − K·H)·P·(I − K·H)ᵀ + K·R·Kᵀ, which stays accurate under a vague prior.
func (w *workspace) update(b belief, s System, y []float64) (float64, error) {
	v, err := w.innovate(b, s, y)
	if err != nil || len(w.seen) == 0 {
		return 0, err
	}
	m, n := len(w.seen), b.x.Rows
	lapack64.Potrs(v.root, v.hp) // Now Kᵀ = S⁻¹·H·P.
	gain, keep, keepP, gainR := w.matrix(n, m), w.matrix(n, n), w.matrix(n, n), w.matrix(n, m)
	for i := range n {
		for j := range m {
			gain.Data[i*m+j] = v.hp.Data[j*n+i]
		}
	}
	addProduct(b.x, 1, gain, v.residual)
	load(keep, nil, 1)
	addProduct(keep, -1, gain, v.h)
	addProduct(keepP, 1, keep, b.p)
	addProduct(gainR, 1, gain, v.r)
	clear(b.p.Data)
	addProductT(b.p, keepP, keep)
	addProductT(b.p, gainR, gain)
	symmetrize(b.p)
	return v.logLikelihood, b.checkFinite()
}
