package guide

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

// Products are wrapped in float64(), so that no processor fuses them.

// A matrix is its rows.
type matrix [][]float64

func zeros(rows, columns int) matrix {
	a, data := make(matrix, rows), make([]float64, rows*columns)
	for i := range a {
		a[i] = data[i*columns:][:columns]
	}
	return a
}

func dot(a, b []float64) (sum float64) {
	for i, v := range a {
		sum += float64(v * b[i])
	}
	return sum
}

func addScaled(dst []float64, a float64, x []float64) {
	for i, v := range x {
		dst[i] += float64(a * v)
	}
}

func (a matrix) apply(x []float64) []float64 { return a.applyTo(make([]float64, len(a)), x) }

func (a matrix) applyTo(y, x []float64) []float64 {
	for i, row := range a {
		y[i] = dot(row, x)
	}
	return y
}

// timesT returns a·bᵀ.
func (a matrix) timesT(b matrix) matrix {
	c := zeros(len(a), len(b))
	for i, row := range a {
		for j, other := range b {
			c[i][j] = dot(row, other)
		}
	}
	return c
}

func (a matrix) transposed(columns int) matrix {
	t := zeros(columns, len(a))
	for i, row := range a {
		for j, v := range row {
			t[j][i] = v
		}
	}
	return t
}

// cholesky factors a square matrix from zeros in place, and leaves its upper triangle alone.
func (a matrix) cholesky() matrix {
	if n := len(a); n > 0 {
		num.Cholesky(a[0][:n*n], n)
	}
	return a
}

// solve replaces x by L⁻¹·x, and solveT by L⁻ᵀ·x. Where L is singular the result is 0.
func (a matrix) solve(x []float64) []float64 {
	for i := range x {
		x[i] = over(x[i]-dot(x[:i], a[i]), a[i][i])
	}
	return x
}

func (a matrix) solveT(x []float64) []float64 {
	for i := len(x) - 1; i >= 0; i-- {
		x[i] = over(x[i], a[i][i])
		addScaled(x, -x[i], a[i][:i])
	}
	return x
}

func over(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

// dropNegative sets the negative eigenvalues of a symmetric matrix to 0, by Jacobi's rotations.
func (a matrix) dropNegative() {
	n := len(a)
	vectors := zeros(n, n)
	for i := range n {
		vectors[i][i] = 1
	}
	for range 6 {
		for p := range n {
			for q := range p {
				if math.Abs(a[p][q]) <= 1e-9*(math.Abs(a[p][p])+math.Abs(a[q][q])) {
					continue
				}
				theta := (a[q][q] - a[p][p]) / (2 * a[p][q])
				tan := math.Copysign(1, theta) / (math.Abs(theta) + math.Sqrt(float64(theta*theta)+1))
				cos := 1 / math.Sqrt(float64(tan*tan)+1)
				rotate := func(x, y *float64) {
					*x, *y = float64(cos**x)-float64(tan*cos**y), float64(tan*cos**x)+float64(cos**y)
				}
				for k := range n {
					rotate(&a[k][p], &a[k][q])
				}
				for k := range n {
					rotate(&a[p][k], &a[q][k])
					rotate(&vectors[p][k], &vectors[q][k])
				}
			}
		}
	}
	values := make([]float64, n)
	for i := range n {
		values[i] = max(a[i][i], 0)
		clear(a[i])
	}
	for k, v := range vectors {
		for i := range n {
			addScaled(a[i], values[k]*v[i], v)
		}
	}
}

// The functions below work on columns of particles.

func meanOf(x []float64) float64 {
	sum, _ := kernel.Sum(x)
	return sum / float64(len(x))
}

// centered takes the mean from x, and returns it. A constant leaves exact zeros.
func centered(x []float64) float64 {
	first := x[0]
	kernel.Affine(x, x, 1, -first)
	mean := meanOf(x)
	kernel.Affine(x, x, 1, -mean)
	return first + mean
}

// covariances returns the lower triangle for centred columns.
func covariances(columns matrix) matrix {
	c := zeros(len(columns), len(columns))
	for i, x := range columns {
		for j, y := range columns[:i+1] {
			sum, _ := kernel.Moments(x, y, 0)
			c[i][j] = sum / float64(len(x))
		}
	}
	return c
}

// addColumns adds Σ factorsⱼ·columnsⱼ to dst.
func addColumns(dst, factors []float64, columns matrix) {
	for j, factor := range factors {
		if factor != 0 {
			kernel.Combine(dst, dst, columns[j], 1, factor, 0)
		}
	}
}
