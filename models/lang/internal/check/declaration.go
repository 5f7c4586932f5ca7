package check

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A declaration is a name from outside the braces.
type declaration struct {
	*syntax.Declaration
	spans  []span         // of its subscripts; of an index, its range
	listed []*syntax.Expr // the elements, if its value is a list
	values []float64      // of data
	first  int            // its number among the parameters, inputs or covariates

	perSeries, sizing bool
	resolved, busy    bool
}

var described = map[syntax.Word]string{
	syntax.Param: "a parameter", syntax.Input: "an input", syntax.Covariate: "a covariate", syntax.Index: "an index",
	syntax.Data: "data", syntax.Let: "defined", syntax.Function: "a function", syntax.Report: "a report",
}

var builtIn = []string{"t", "time", "dt", "pi", "inf", "loglik"}

// unit is the last subscript of a parameter of which each series has its own.
const unit = "unit"

func (b *builder) declarations() {
	for _, parameters := range []bool{true, false} {
		for _, d := range b.file.Declarations {
			if parameters == (d.Word == syntax.Param) {
				b.checkFree(d.Name.Pos, d.Name.Text)
				b.declared[d.Name.Text] = &declaration{Declaration: d}
			}
		}
	}
	for _, text := range b.file.Declarations {
		if b.fault != nil {
			return
		}
		switch d := b.resolve(b.declared[text.Name.Text]); d.Word {
		case syntax.Param:
			d.first = len(b.Params)
			b.elements(d, func(e element, value *syntax.Expr) { b.Params = append(b.Params, b.param(d, e.name, value)) })
		case syntax.Input:
			d.first = len(b.Inputs)
			b.elements(d, func(e element, _ *syntax.Expr) { b.Inputs = append(b.Inputs, e.name) })
		case syntax.Covariate:
			d.first, b.UsesTime = len(b.Covariates), true
			b.elements(d, func(e element, _ *syntax.Expr) { b.Covariates = append(b.Covariates, e.name) })
		case syntax.Function:
			if slices.Contains(functionNames(), d.Name.Text) {
				b.fail(d.Name.Pos, "the function %s is built in; choose another name", d.Name.Text)
			}
		}
		if b.file.Version > 1 && max(len(b.Params), len(b.Inputs), len(b.Covariates)) > MaxElements {
			b.fail(text.Name.Pos, "a model may have at most %d parameters, and as many inputs and covariates", MaxElements)
		}
	}
}

// checkFree refuses a name that already means something other than a variable.
func (b *builder) checkFree(pos syntax.Pos, name string) {
	if d, ok := b.declared[name]; ok {
		b.fail(pos, "%s is already %s, on line %d; choose another name", name, described[d.Word], d.Name.Pos.Line)
	} else if slices.Contains(builtIn, name) || name == accuracy && b.file.Position != nil {
		b.fail(pos, "%s is built in; choose another name", name)
	}
}

// inside builds a part of a declaration, which sees nothing of the place that uses it.
func (b *builder) inside(d *declaration, l limit, build func()) {
	switch {
	case d.busy:
		b.fail(d.Name.Pos, "%s is defined in terms of itself", d.Name.Text)
	case b.depth >= syntax.MaxNesting:
		b.fail(d.Name.Pos, "definitions may use each other at most %d deep", syntax.MaxNesting)
	default:
		d.busy = true
		b.within(scope{limit: l, onlyStates: true, depth: b.depth + 1}, build)
		d.busy = false
	}
}

// resolve works out a declaration's sizes when they are first needed, since they may come in any order.
func (b *builder) resolve(d *declaration) *declaration {
	if d.resolved {
		return d
	}
	sizes := d.Sizes
	if last := len(sizes) - 1; d.Word == syntax.Index {
		sizes = []*syntax.Expr{d.Value}
	} else if d.Word == syntax.Param && last >= 0 && sizes[last].Form == syntax.Variable && sizes[last].Name == unit && b.declared[unit] == nil {
		sizes, d.perSeries = sizes[:last], true
	}
	b.inside(d, inSize, func() {
		for _, size := range sizes {
			d.spans = append(d.spans, b.span(size))
		}
	})
	if d.resolved = true; count(d.spans) > MaxElements {
		b.fail(d.Name.Pos, "%s is too large: an array may have at most %d elements", d.Name.Text, MaxElements)
	}
	if d.Value != nil && d.Value.Form == syntax.List && d.Word != syntax.Function {
		d.listed = b.flatten(d.Value, d.spans)
	}
	if d.Word == syntax.Data && b.fault == nil {
		b.data(d)
	}
	return d
}

// elements goes through those of a declaration, with the text of each one's value.
func (b *builder) elements(d *declaration, f func(e element, value *syntax.Expr)) {
	b.each(d.Name.Pos, d.spans, func(at []int) { f(elementOf(d.Name.Text, at), d.valueAt(at)) })
}

func (d *declaration) valueAt(at []int) *syntax.Expr {
	if d.listed != nil {
		return d.listed[offset(d.spans, at)]
	}
	return d.Value
}

// data takes 1 for values that have yet to be given, so that the rest of the text can be checked.
func (b *builder) data(d *declaration) {
	array := ir.Array{Name: d.Name}
	for _, s := range d.spans {
		array.Sizes = append(array.Sizes, s.len())
	}
	switch d.values = b.given.Data[d.Name.Text]; {
	case d.values == nil && d.Value != nil:
		d.values = make([]float64, count(d.spans))
		b.inside(d, inDefault, func() {
			b.elements(d, func(e element, value *syntax.Expr) { d.values[offset(d.spans, e.at)] = b.number(value) })
		})
	case d.values == nil:
		d.values, array.Missing = slices.Repeat([]float64{1}, count(d.spans)), true
	case len(d.values) != count(d.spans):
		b.fail(d.Name.Pos, "%s has %d elements, but is given %d", d.Name.Text, count(d.spans), len(d.values))
	}
	b.Data = append(b.Data, array)
}

// readDeclared returns an element of a declaration, which is in its range.
func (b *builder) readDeclared(pos syntax.Pos, d *declaration, e element) (value *ir.Node) {
	k := offset(d.spans, e.at)
	switch value = b.Constant(0); {
	case d.Word == syntax.Data:
		return b.Constant(d.values[k])
	case d.Word == syntax.Let || d.Word == syntax.Report:
		b.inside(d, b.limit, func() {
			for j, s := range d.spans {
				b.bind(s.name, b.Constant(float64(e.at[j])))
			}
			value = b.expr(d.valueAt(e.at))
		})
	case d.Word == syntax.Param && b.limit == inSize && len(d.Sizes) == 0:
		d.sizing = true
		b.inside(d, inDefault, func() { value = b.Constant(b.valueOf(d, d.Value)) })
	case d.Word == syntax.Param && (b.limit == "" || b.limit == inStart):
		return b.Leaf(ir.Parameter, d.first+k, nil)
	case b.limit != "":
		b.fail(pos, "%s, not %s", b.limit, e.name)
	case d.Word == syntax.Input:
		value = b.Leaf(ir.Input, d.first+k, &ir.Site{Pos: pos, Name: e.name})
		b.inputs[value] = true
	case d.Word == syntax.Covariate:
		return b.Covariate(d.first+k, b.now(ir.Time, pos), &ir.Site{Pos: pos, Name: e.name})
	}
	return value
}

// inline returns a function of the model's own, at the arguments of a call.
func (b *builder) inline(d *declaration, call *syntax.Expr) (value *ir.Node) {
	if value = b.Constant(0); !b.takes(call, len(d.Arguments)) {
		return value
	}
	args := b.list(call.Args)
	b.inside(d, b.limit, func() {
		for k, name := range d.Arguments {
			b.bind(name.Text, args[k])
		}
		value = b.expr(d.Value)
	})
	return value
}
