package check

import (
	"math"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

func (b *builder) param(p syntax.Param) ir.Param {
	param := ir.Param{Name: p.Name, Default: b.number(p.Default), Support: ir.Support{Low: math.Inf(-1), High: math.Inf(1)}}
	if s := p.Support; s != nil {
		param.Support = ir.Support{Low: b.number(s.Low), High: b.number(s.High), LowClosed: s.LowClosed, HighClosed: s.HighClosed}
		if !(param.Support.Low < param.Support.High) {
			b.fail(s.Low.Pos, "the support %v must run from a lower number to a higher one", param.Support)
		}
	}
	if !param.Support.Holds(param.Default) {
		b.fail(p.Default.Pos, "the default of %s is %s, which is not in %v; a square bracket includes an end",
			p.Name.Text, ir.Number(param.Default), param.Support)
	}
	if p.Prior != nil {
		param.Prior = b.prior(p.Prior)
	}
	return param
}

// Prior reads an expression as a prior.
func Prior(e *syntax.Expr) (*ir.Prior, *syntax.Error) {
	b := newBuilder(nil)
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
