package check

import (
	"fmt"
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

func (b *builder) observing() bool { return b.section == b.file.Observe }

func (b *builder) statements(body []syntax.Statement) {
	for _, s := range body {
		if !b.spend(s.Pos, 1) {
			return
		}
		switch {
		case s.Verb == syntax.Repeat || s.Verb == syntax.Every:
			b.repeat(s)
		case s.Verb == syntax.For:
			b.each(s.Pos, []span{b.span(s.Value)}, func([]int) { b.statements(s.Body) })
		case s.Verb == syntax.If:
			b.branch(s)
		case s.Targets[0].Name == "loglik":
			b.addTerm(s)
		case s.Verb == syntax.Push:
			b.push(s)
		case s.Verb == syntax.Counter:
			b.counters(s)
		default:
			b.assign(s)
		}
	}
}

// An update is a value that a statement will set.
type update struct {
	element
	ir.Output
}

// sweep runs over the indexes and ranges of the targets' subscripts. It gives the targets'
// elements, and their number in the sweep.
func (b *builder) sweep(targets []*syntax.Expr, f func(spans []span, k int, elements []element)) {
	var spans []span
	named := func(subscript *syntax.Expr) string { // A range runs under a name that no text can have.
		if subscript.Form == syntax.Range {
			return fmt.Sprint(subscript.Pos)
		}
		return subscript.Name
	}
	for _, target := range targets {
		for _, subscript := range target.Args {
			if subscript.Form != syntax.Range {
				spans = b.free(spans, subscript)
				continue
			}
			s := b.span(subscript)
			spans = append(spans, span{named(subscript), s.low, s.high})
		}
	}
	b.each(targets[0].Pos, spans, func(at []int) {
		elements := make([]element, len(targets))
		for k, target := range targets {
			var place []int
			for _, subscript := range target.Args {
				if subscript.Form == syntax.Range || subscript.Form == syntax.Binder {
					place = append(place, int(b.boundTo(named(subscript)).Value))
				} else {
					place = append(place, b.whole(subscript, b.expr(subscript), "the subscript of what is set"))
				}
			}
			elements[k] = elementOf(target.Name, place)
		}
		f(spans, offset(spans, at), elements)
	})
}

// assign sets all the elements of a statement at once, so each is worked out from the old ones.
func (b *builder) assign(s syntax.Statement) {
	var updates []update
	if s.Verb == syntax.Draw {
		updates = b.draw(s)
	} else {
		var listed []*syntax.Expr
		b.sweep(s.Targets, func(spans []span, k int, elements []element) {
			e, text := elements[0], s.Value
			if text.Form == syntax.List && k == 0 {
				listed = b.flatten(text, spans)
			}
			if k < len(listed) {
				text = listed[k]
			}
			var value *ir.Node
			if s.Verb == syntax.Increase || s.Verb == syntax.Decrease {
				value = b.apply(string(s.Verb[:1]), b.read(s.Pos, e), b.expr(text))
			} else {
				value = b.expr(text)
			}
			updates = append(updates, update{e, ir.Output{Node: value, Site: &ir.Site{Pos: s.Pos, Name: e.name}}})
		})
	}
	for _, u := range updates {
		if old := b.variables[u.name]; s.Verb == syntax.Local && old != nil && !old.isLocal && (old.isState || b.section == b.file.Init) {
			b.fail(s.Pos, "%s is in the state, so set it without let, or choose another name", u.name)
		}
		if v := b.set(u); s.Verb == syntax.Local {
			v.isLocal = true
		}
	}
}

func (b *builder) set(u update) *variable {
	b.checkFree(u.Site.Pos, u.base)
	v, others := b.variables[u.name], b.members[u.base]
	switch {
	case b.boundTo(u.base) != nil:
		b.fail(u.Site.Pos, "%s is running over a range, so it cannot be set; choose another name", u.base)
	case v == nil && len(others) > 0 && (others[0].isState || len(others[0].at) != len(u.at)):
		b.fail(u.Site.Pos, "%s", b.explainElement(u.Site.Pos, u.element))
	case v == nil && len(others) == MaxElements:
		b.fail(u.Site.Pos, "%s is too large: an array may have at most %d elements", u.base, MaxElements)
	case v != nil && v.isState && b.observing():
		b.fail(u.Site.Pos, "observe cannot change the state %s; choose another name, or weigh a column with ~", u.name)
	}
	if v == nil {
		v = &variable{element: u.element, isLocal: len(others) > 0 && others[0].isLocal}
		if b.created = append(b.created, v); b.fault == nil {
			b.add(v)
		}
	}
	b.change(v, u.Output)
	return v
}

func (b *builder) addTerm(s syntax.Statement) {
	if !b.observing() || s.Verb != syntax.Increase && s.Verb != syntax.Decrease || s.Targets[0].Args != nil {
		b.fail(s.Pos, "loglik can only be added to, and only in observe: loglik += value")
		return
	}
	value := b.expr(s.Value)
	if s.Verb == syntax.Decrease {
		value = b.apply("-", value)
	}
	b.Terms = append(b.Terms, ir.Term{X: b.guarded(value, 0), Site: &ir.Site{Pos: s.Pos, Name: "loglik"}})
}

// sample draws an element or, in observe, weighs it. It returns the draw or the datum.
func (b *builder) sample(e element, l law) ir.Output {
	site := &ir.Site{Pos: l.site.Pos, Name: e.name, Args: l.site.Args}
	if !b.observing() {
		args := slices.Clone(l.args)
		for k := range args {
			args[k] = b.guarded(args[k], l.rest[k])
		}
		return ir.Output{Node: b.Draw(l.family, args, b.loop, site), Site: site}
	}
	switch d, earlier := b.declared[e.base], b.columns[e.name]; {
	case earlier != nil:
		b.fail(site.Pos, "the column %s is already observed, on line %d", e.name, earlier.Pos.Line)
	case d != nil && d.Word == syntax.Input:
		b.fail(site.Pos, "the column %s is an input, so it cannot also be observed", e.name)
	case len(b.branches) > 0:
		b.fail(site.Pos, "a column is weighed at every row, so move this out of the if, and choose its arguments there")
	case len(b.Observed) == MaxElements && b.file.Version > 1:
		b.fail(site.Pos, "a model may observe at most %d columns", MaxElements)
	}
	datum := b.Leaf(ir.Observed, len(b.Observed), nil)
	b.Observed = append(b.Observed, ir.Component{Name: e.name, Angle: l.family == dist.WrappedNormal, Discrete: l.family.Discrete})
	b.Terms, b.columns[e.name] = append(b.Terms, ir.Term{X: datum, Family: l.family, Args: l.args, Site: site}), site
	b.rests[site] = l.rest
	return ir.Output{Node: datum, Site: site}
}

// draw returns what a statement with ~ sets, which in observe is nothing.
func (b *builder) draw(s syntax.Statement) (updates []update) {
	sample := func(e element, l law) *ir.Node {
		out := b.sample(e, l)
		if !b.observing() {
			updates = append(updates, update{e, out})
		}
		return out.Node
	}
	if slices.Contains(jointNames, s.Value.Name) && s.Value.Form == syntax.Call && b.file.Version > 1 {
		b.joint(s, sample)
		return updates
	}
	b.sweep(s.Targets, func(_ []span, _ int, elements []element) {
		if l := b.law(s.Value, &ir.Site{Pos: s.Pos, Name: elements[0].name}); len(elements) > 1 {
			b.fail(s.Pos, "%s gives one value; give each name a statement, or make them an array", s.Value.Name)
		} else if b.fault == nil {
			sample(elements[0], l)
		}
	})
	return updates
}

// push moves each element of a delay line one place on, and sets the first.
func (b *builder) push(s syntax.Statement) {
	name, value := s.Targets[0].Name, b.expr(s.Value)
	spans := b.shape(s.Pos, name)
	if len(spans) != 1 || s.Targets[0].Args != nil {
		b.fail(s.Pos, "push needs the bare name of an array with one subscript, which init has set, as in: push x = value")
	}
	b.each(s.Pos, spans, func(at []int) {
		e := elementOf(name, at)
		old := b.read(s.Pos, e)
		b.set(update{e, ir.Output{Node: value, Site: &ir.Site{Pos: s.Pos, Name: e.name}}})
		value = old
	})
}

func (b *builder) counters(s syntax.Statement) {
	if b.section != b.file.Init || b.loop != nil || len(b.branches) > 0 {
		b.fail(s.Pos, "a counter is declared in init, outside any block")
	}
	for k := range s.Targets {
		b.sweep(s.Targets[k:k+1], func(_ []span, _ int, elements []element) {
			e := elements[0]
			b.set(update{e, ir.Output{Node: b.Constant(0), Site: &ir.Site{Pos: s.Pos, Name: e.name}}}).isCounter = true
		})
	}
}
