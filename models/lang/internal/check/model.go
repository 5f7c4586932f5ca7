// Package check gives a parsed text its meaning: it checks the names, and builds the whole
// model in the form of package ir. Arrays become their elements, functions their bodies and
// if blocks choices between values, so that no later stage knows of them.
package check

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// Given is what the graph depends on besides the text.
type Given struct {
	Sizes map[string]float64   // values of the parameters that set sizes
	Data  map[string][]float64 // row after row
}

// File finds the first fault in a file, or else all that can be known without running it.
func File(file *syntax.File, given Given) (*ir.Model, *syntax.Error) {
	b := newBuilder(file)
	b.given = given
	if b.declarations(); file.Init == nil {
		b.fail(syntax.Pos{}, "the model has no init block, such as: init { x ~ normal(0, 1) }")
	} else if file.Observe == nil {
		b.fail(syntax.Pos{}, "the model has no observe block, such as: observe { y ~ normal(x, 1) }")
	}
	if b.fault == nil {
		b.sections()
	}
	if b.fault != nil {
		return nil, b.fault
	}
	for _, d := range b.declared {
		if d.sizing {
			b.Params[d.first].Sizing = true
		}
	}
	b.FindTraits()
	return b.Model, nil
}

// sections builds init, step, observe and the reports.
func (b *builder) sections() {
	var firstTime, observeDT *ir.Node
	if start := b.file.Start; start != nil {
		b.within(scope{limit: inStart}, func() { b.Start = ir.Output{Node: b.expr(start), Site: &ir.Site{Pos: start.Pos}} })
		firstTime = b.apply("-", b.clock(ir.Time, start.Pos), b.Start.Node)
		isFirst := b.apply("==", b.clock(ir.StepNumber, start.Pos), b.Constant(0))
		observeDT = b.apply("if", isFirst, b.Start.Node, b.clock(ir.Interval, start.Pos))
	}
	b.run(b.file.Init, firstTime, b.Start.Node)
	b.findStates()
	b.run(b.file.Step, nil, nil)
	for k, v := range b.states {
		b.Step[k] = b.variables[v.name].Output
	}
	b.checkSpelling()
	if b.run(b.file.Observe, nil, observeDT); len(b.Terms) == 0 {
		b.fail(b.file.Observe.Pos, "observe weighs nothing; it needs a line such as: y ~ normal(x, 1)")
	}
	b.checkPosition()
	b.reports()
	b.remember()
	for n := range b.inputs { // A row has the observed columns first, which are only now counted.
		n.Index += len(b.Observed)
	}
	for _, loop := range b.loops {
		if loop.Count.IsVector() {
			b.fail(loop.Site.Pos, ir.UnevenRepeats)
		}
	}
}

// findStates takes what init has set. Of a delay line, only the newest element is shown.
func (b *builder) findStates() {
	var older []*variable
	delays := map[string]bool{}
	if b.file.Step != nil {
		visit(b.file.Step.Body, func(s syntax.Statement, name string) { delays[name] = delays[name] || s.Verb == syntax.Push })
	}
	newest := map[string]*variable{}
	for _, v := range b.created {
		switch {
		case b.variables[v.name] != v || v.isLocal:
		case delays[v.base] && newest[v.base] == nil:
			newest[v.base] = slices.MinFunc(b.members[v.base], byPlace)
			fallthrough
		default:
			if delays[v.base] && newest[v.base] != v {
				older = append(older, v)
			} else {
				b.states = append(b.states, v)
			}
		}
	}
	b.Shown, b.states = len(b.states), append(b.states, older...)
	for _, v := range b.states {
		b.States, b.Init = append(b.States, ir.Component{Name: v.name}), append(b.Init, v.Output)
	}
	switch b.Step = slices.Clone(b.Init); {
	case len(b.states) == 0:
		b.fail(b.file.Init.Pos, "init sets nothing, so the model has no state")
	case len(b.states) > MaxElements && b.file.Version > 1:
		b.fail(b.file.Init.Pos, "the state has %d numbers, and the limit is %d", len(b.states), MaxElements)
	}
}

// visit goes through the targets of the statements, and of those inside them.
func visit(body []syntax.Statement, f func(s syntax.Statement, name string)) {
	for _, s := range body {
		for _, target := range s.Targets {
			f(s, target.Name)
		}
		visit(s.Body, f)
		visit(s.Else, f)
	}
}

// assigned lists the names that the statements set with any of the verbs, or with any at all.
// Each comes once, in order.
func assigned(body []syntax.Statement, verbs ...syntax.Verb) (names []string) {
	seen := map[string]bool{}
	visit(body, func(s syntax.Statement, name string) {
		if !seen[name] && (verbs == nil || slices.Contains(verbs, s.Verb)) {
			seen[name], names = true, append(names, name)
		}
	})
	return names
}
