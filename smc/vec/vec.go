// Package vec is the vector arithmetic for writing fast models.
//
// Go does not vectorise loops, so one plain loop over a block costs about as much as
// drawing its noise. These functions use AVX-512, AVX2 or NEON where the processor has
// them, and give the same bits everywhere, which math.Exp and math.Log do not.
//
// The first argument receives the result and sets the length; a shorter input panics. It
// may be one of the inputs, but must not overlap one in any other way.
package vec

import "github.com/kish-smc/kish/internal/kernel"

// Fill sets dst = a.
func Fill(dst []float64, a float64) { kernel.Fill(dst, a) }

// Add sets dst = x + y.
func Add(dst, x, y []float64) { kernel.Add(dst, x, y) }

// Sub sets dst = x − y.
func Sub(dst, x, y []float64) { kernel.Sub(dst, x, y) }

// Mul sets dst = x·y.
func Mul(dst, x, y []float64) { kernel.Mul(dst, x, y) }

// Div sets dst = x/y.
func Div(dst, x, y []float64) { kernel.Div(dst, x, y) }

// Affine sets dst = a·x + b.
func Affine(dst, x []float64, a, b float64) { kernel.Affine(dst, x, a, b) }

// Combine sets dst = a·x + b·y + c.
func Combine(dst, x, y []float64, a, b, c float64) { kernel.Combine(dst, x, y, a, b, c) }

// Sqrt sets dst = √x.
func Sqrt(dst, x []float64) { kernel.Sqrt(dst, x) }

// Exp sets dst = eˣ, to about 1 ulp. Special values are as for math.Exp.
func Exp(dst, x []float64) { kernel.Exp(dst, x) }

// Log sets dst = ln x, to under 1 ulp. Special values are as for math.Log.
func Log(dst, x []float64) { kernel.Log(dst, x) }

// ExpOf is [Exp] for one number.
func ExpOf(x float64) float64 { return kernel.ExpOf(x) }

// LogOf is [Log] for one number.
func LogOf(x float64) float64 { return kernel.LogOf(x) }
