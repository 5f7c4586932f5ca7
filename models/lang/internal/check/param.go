package check

import (
	"math"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// valueOf returns a parameter's default, unless it sets a size and has been given another.
func (b *builder) valueOf(p *declaration, text *syntax.Expr) float64 {
	if value, ok := b.given.Sizes[p.Name.Text]; ok {
		return value
	}
	return b.number(text)
}

// param returns one element of a declaration.
func (b *builder) param(p *declaration, name string, text *syntax.Expr) ir.Param {
	param := ir.Param{
		Name: syntax.Name{Pos: p.Name.Pos, Text: name}, Default: b.valueOf(p, text), PerSeries: p.perSeries,
		Support: ir.Support{Low: math.Inf(-1), High: math.Inf(1)},
	}
	if s := p.Support; s != nil {
		param.Support = ir.Support{Low: b.number(s.Low), High: b.number(s.High), LowClosed: s.LowClosed, HighClosed: s.HighClosed}
		if !(param.Support.Low < param.Support.High) {
			b.fail(s.Low.Pos, "the support %v must run from a lower number to a higher one", param.Support)
		}
	}
	if _, given := b.given.Sizes[name]; given && !param.Support.Holds(param.Default) {
		b.fail(p.Name.Pos, "%s is %v, but must be in %v", name, param.Default, param.Support)
	} else if !param.Support.Holds(param.Default) {
		b.fail(text.Pos, "the default of %s is %s, which is not in %v; a square bracket includes an end",
			name, ir.Number(param.Default), param.Support)
	}
	if p.Prior != nil {
		param.Prior = b.prior(p.Prior)
	}
	return param
}

// Prior reads an expression as a prior.
func Prior(e *syntax.Expr) (*ir.Prior, *syntax.Error) {
	b := newBuilder(&syntax.File{Version: 1})
	prior := b.prior(e)
	return prior, b.fault
}

func (b *builder) prior(e *syntax.Expr) *ir.Prior {
	p := &ir.Prior{Family: b.family(e)}
	if p.Family == nil {
		return nil
	}
	for k, arg := range e.Args {
		p.Args[k] = b.number(arg)
	}
	if k := p.Family.Bad(p.Args); k >= 0 {
		b.fail(e.Args[k].Pos, "%s", p.Family.Complaint(k, p.Args))
	} else if p.Family.Discrete {
		b.fail(e.Pos, "%s gives whole numbers, and a prior must be continuous", e.Name)
	} else if at, ok := p.Family.Point(p.Args); ok {
		b.fail(e.Pos, "this prior allows only the value %v; widen it, or hold the parameter fixed", at)
	}
	return p
}
