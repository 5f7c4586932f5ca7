// Package check gives a parsed text its meaning: it checks the names, and builds the whole
// model in the form of package ir.
package check

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A declaration is a parameter or an input.
type declaration struct {
	kind  ir.Kind
	index int
	pos   syntax.Pos
}

func (d declaration) what() string {
	if d.kind == ir.Input {
		return "an input"
	}
	return "a parameter"
}

var builtIn = []string{"t", "time", "dt", "pi", "inf", "loglik"}

// File finds the first fault in a file, or else all that can be known without running it.
func File(file *syntax.File) (*ir.Model, *syntax.Error) {
	b := newBuilder(file)
	for k, p := range file.Params {
		b.declare(p.Name, ir.Parameter, k)
	}
	for k, name := range file.Inputs {
		b.declare(name, ir.Input, k)
		b.Inputs = append(b.Inputs, name.Text)
	}
	for _, p := range file.Params {
		b.Params = append(b.Params, b.param(p))
	}
	if b.findComponents(); b.fault == nil {
		b.sections()
	}
	if b.fault != nil {
		return nil, b.fault
	}
	b.FindTraits()
	return b.Model, nil
}

func (b *builder) declare(name syntax.Name, kind ir.Kind, index int) {
	b.checkFree(name.Pos, name.Text)
	b.declared[name.Text] = declaration{kind, index, name.Pos}
}

// checkFree refuses a name that already means something other than a variable.
func (b *builder) checkFree(pos syntax.Pos, name string) {
	if d, ok := b.declared[name]; ok {
		b.fail(pos, "%s is already %s, on line %d; choose another name", name, d.what(), d.pos.Line)
	} else if slices.Contains(builtIn, name) {
		b.fail(pos, "%s is built in; choose another name", name)
	}
}

func (b *builder) findComponents() {
	m, file := b.Model, b.file
	if file.Init == nil {
		b.fail(syntax.Pos{}, "the model has no init block, such as: init { x ~ normal(0, 1) }")
		return
	} else if file.Observe == nil {
		b.fail(syntax.Pos{}, "the model has no observe block, such as: observe { y ~ normal(x, 1) }")
		return
	}
	for _, name := range assigned(file.Init.Body) {
		m.States = append(m.States, ir.Component{Name: name})
	}
	if len(m.States) == 0 {
		b.fail(file.Init.Pos, "init sets nothing, so the model has no state")
	}
	lines := map[string]int{}
	for _, s := range file.Observe.Body {
		if s.Verb == syntax.Draw && s.Target != "loglik" {
			if line, ok := lines[s.Target]; ok {
				b.fail(s.Pos, "the column %s is already observed, on line %d", s.Target, line)
			} else if b.declared[s.Target].kind == ir.Input {
				b.fail(s.Pos, "the column %s is an input, so it cannot also be observed", s.Target)
			}
			lines[s.Target] = s.Pos.Line
			family := dist.Find(s.Value.Name)
			m.Observed = append(m.Observed, ir.Component{Name: s.Target, Angle: family == dist.WrappedNormal, Discrete: family != nil && family.Discrete})
		}
	}
	if len(m.Observed) == 0 && !slices.Contains(assigned(file.Observe.Body), "loglik") {
		b.fail(file.Observe.Pos, "observe weighs nothing; it needs a line such as: y ~ normal(x, 1)")
	}
}

// assigned lists the names that the statements set, each once, in order.
func assigned(body []syntax.Statement) (names []string) {
	seen := map[string]bool{}
	var scan func([]syntax.Statement)
	scan = func(body []syntax.Statement) {
		for _, s := range body {
			if s.Verb == syntax.Repeat {
				scan(s.Body)
			} else if !seen[s.Target] {
				seen[s.Target] = true
				names = append(names, s.Target)
			}
		}
	}
	scan(body)
	return names
}
