// Package draw draws exactly from the gamma, binomial and Poisson distributions, singly or
// with parameters for each element of a slice, and turns weights into ancestors.
//
// A seed gives the same draws on every processor. Bad arguments give NaN.
package draw

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
)

// Gamma returns a draw with the given shape and scale 1 (Marsaglia and Tsang 2000).
// Shape 0 gives 0.
func Gamma(g *kernel.Generator, shape float64) float64 {
	raised := settle(g, shape, g.Normal(), g.Uniform())
	if shape < 1 {
		return raised * kernel.ExpOf(kernel.GammaShrinkOf(shape, g.Uniform()))
	}
	return raised
}

// settle accepts the candidate of z and u, or else draws others. A shape under 1 is raised by 1.
func settle(g *kernel.Generator, shape, z, u float64) float64 {
	if !(shape >= 0 && shape <= math.MaxFloat64) {
		return math.NaN()
	}
	for ; ; z, u = g.Normal(), g.Uniform() {
		if sure := kernel.GammaTryOf(shape, z, u); sure >= 0 {
			return sure
		}
		d, t := kernel.GammaParts(shape, z)
		// ln(1 + t) less its first three terms
		if v := t + 1; v > 0 && kernel.LogOf(1-u) < 3*d*math.FMA(math.FMA(math.FMA(t, -1.0/3, 0.5), t, -1), t, kernel.Log1pOf(t)) {
			return d * (v * v * v)
		}
	}
}

// Gammas is [Gamma] for each element. dst may be shapes.
func (r *Room) Gammas(g *kernel.Generator, dst, shapes []float64) {
	for i, size := range pieces(len(dst)) {
		x, shrink := r.result[:size], r.rest[:size]
		if r.raisedGammas(g, x, shrink, shapes[i:]) {
			kernel.Exp(shrink, shrink)
			kernel.Mul(dst[i:][:size], x, shrink)
		} else {
			copy(dst[i:], x)
		}
	}
}

// Betas draws from beta distributions. dst may be alphas or betas. Both gamma draws may
// underflow, so what shrinks them is compared in logs.
func (r *Room) Betas(g *kernel.Generator, dst, alphas, betas []float64) {
	for i, size := range pieces(len(dst)) {
		x, y, xShrink, yShrink := r.result[:size], r.variance[:size], r.rest[:size], r.mass[:size]
		clear(xShrink)
		clear(yShrink)
		if small := r.raisedGammas(g, x, xShrink, alphas[i:]); r.raisedGammas(g, y, yShrink, betas[i:]) || small {
			kernel.Sub(yShrink, yShrink, xShrink)
			kernel.Exp(yShrink, yShrink)
			kernel.Mul(y, y, yShrink)
		}
		kernel.Add(y, x, y)
		kernel.Div(dst[i:][:size], x, y)
	}
}

// raisedGammas raises the shapes under 1. If there are any, it sets shrink to the logs of the
// factors that make up for that.
func (r *Room) raisedGammas(g *kernel.Generator, x, shrink, shapes []float64) (shrinks bool) {
	z := r.trials[:len(x)]
	copy(z, g.Normals(len(x)))
	u := g.Uniforms(len(x))
	kernel.GammaTry(x, shapes, z, u)
	for _, i := range kernel.Below(r.doubts[:], x, 0) {
		x[i] = settle(g, shapes[i], z[i], u[i])
	}
	if shrinks = len(kernel.Below(r.positions[:], shapes[:len(x)], 1)) > 0; shrinks {
		kernel.GammaShrink(shrink, shapes, g.Uniforms(len(x)))
	}
	return shrinks
}
