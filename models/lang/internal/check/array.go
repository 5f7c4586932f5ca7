package check

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A span is the range of a subscript, and the name that runs over it, if any.
type span struct {
	name      string
	low, high int
}

func (s span) len() int { return max(s.high-s.low+1, 0) }

// count returns how many elements the spans make, or any number over the limits.
func count(spans []span) int {
	n := 1
	for _, s := range spans {
		n = min(n*s.len(), MaxOperations+1)
	}
	return n
}

func offset(spans []span, at []int) (k int) {
	for j, s := range spans {
		k = k*s.len() + at[j] - s.low
	}
	return k
}

func elementOf(base string, at []int) element {
	if len(at) == 0 {
		return element{name: base, base: base}
	}
	subscripts := make([]string, len(at))
	for k, i := range at {
		subscripts[k] = strconv.Itoa(i)
	}
	return element{base + "[" + strings.Join(subscripts, ",") + "]", base, slices.Clone(at)}
}

func (b *builder) bind(name string, value *ir.Node) {
	if name != "" {
		b.bound = &binding{name, value, b.bound}
	}
}

func (b *builder) boundTo(name string) *ir.Node {
	for at := b.bound; at != nil; at = at.outer {
		if at.name == name {
			return at.value
		}
	}
	return nil
}

// each runs the spans' names over their ranges, the last one fastest.
func (b *builder) each(pos syntax.Pos, spans []span, f func(at []int)) {
	n, outer, at := count(spans), b.bound, make([]int, len(spans))
	b.spend(pos, n*len(spans))
	for k := 0; k < n && b.fault == nil; k++ {
		rest := k
		for j, s := range slices.Backward(spans) {
			at[j], rest = s.low+rest%s.len(), rest/s.len()
			b.bind(s.name, b.Constant(float64(at[j])))
		}
		f(at)
		b.bound = outer
	}
}

// index returns the range of a declared index.
func (b *builder) index(e *syntax.Expr) (span, bool) {
	d := b.declared[e.Name]
	if e.Form != syntax.Variable || d == nil || d.Word != syntax.Index || len(b.resolve(d).spans) == 0 {
		return span{}, false
	}
	return span{e.Name, d.spans[0].low, d.spans[0].high}, true
}

// span reads an index, low..high, or a size n, which is 1..n. "name in" may come first.
func (b *builder) span(e *syntax.Expr) span {
	if s, ok := b.index(e); ok {
		return s
	}
	switch e.Form {
	case syntax.Binder:
		if d := b.declared[e.Name]; d == nil || d.Word != syntax.Index {
			b.checkFree(e.Pos, e.Name)
		}
		s := b.span(e.Args[0])
		return span{e.Name, s.low, s.high}
	case syntax.Range:
		return span{"", b.bounding(e.Args[0]), b.bounding(e.Args[1])}
	}
	size := b.bounding(e)
	if size < 1 {
		b.fail(e.Pos, "this size is %d, but must be at least 1", size)
	}
	return span{"", 1, size}
}

func (b *builder) bounding(e *syntax.Expr) (end int) {
	b.within(scope{b.bound, inSize, b.onlyStates, b.depth}, func() { end = b.whole(e, b.expr(e), "a size or an end of a range") })
	return end
}

func (b *builder) whole(e *syntax.Expr, n *ir.Node, what string) int {
	const largest = 1e9
	switch {
	case n.Kind != ir.Constant:
		b.fail(e.Pos, "%s must be known before the model runs", what)
	case n.Value != math.Floor(n.Value) || math.Abs(n.Value) > largest:
		b.fail(e.Pos, "%s must be a whole number of at most 9 digits, and this is %s", what, ir.Number(n.Value))
	default:
		return int(n.Value)
	}
	return 1
}

// free adds the indexes that e names and that nothing runs over yet. A sum runs over its own.
func (b *builder) free(spans []span, e *syntax.Expr) []span {
	if !b.spend(e.Pos, 1) || e.Form == syntax.Call && (e.Name == "sum" || e.Name == "size") {
		return spans
	}
	s, isIndex := b.index(e)
	if e.Form == syntax.Binder {
		s, isIndex = b.span(e), true
	} else if isIndex = isIndex && b.boundTo(e.Name) == nil; !isIndex {
		for _, arg := range e.Args {
			spans = b.free(spans, arg)
		}
	}
	if isIndex && !slices.ContainsFunc(spans, func(known span) bool { return known.name == s.name }) {
		return append(spans, s)
	}
	return spans
}

// flatten returns the elements of a list that must have that shape.
func (b *builder) flatten(e *syntax.Expr, spans []span) (list []*syntax.Expr) {
	switch {
	case len(spans) == 0 && e.Form == syntax.List:
		b.fail(e.Pos, "this list needs a subscript on the left, as in: x[1..%d] = […]", len(e.Args))
	case len(spans) == 0:
		return []*syntax.Expr{e}
	case e.Form != syntax.List:
		b.fail(e.Pos, "expected a list of %d, in square brackets", spans[0].len())
	case len(e.Args) != spans[0].len():
		b.fail(e.Pos, "this list has %d values, but its subscript has %d", len(e.Args), spans[0].len())
	default:
		for _, arg := range e.Args {
			list = append(list, b.flatten(arg, spans[1:])...)
		}
	}
	return list
}

// shape returns the ranges of an array's subscripts, or nil if the name is not an array's.
// Those of a variable are the least that hold what has been set.
func (b *builder) shape(pos syntax.Pos, name string) (spans []span) {
	if d := b.declared[name]; d != nil && d.Word != syntax.Index {
		for _, s := range b.resolve(d).spans {
			spans = append(spans, span{"", s.low, s.high})
		}
		return spans
	}
	b.spend(pos, len(b.members[name]))
	for _, v := range b.members[name] {
		for j, i := range v.at {
			if j == len(spans) {
				spans = append(spans, span{"", i, i})
			}
			spans[j].low, spans[j].high = min(spans[j].low, i), max(spans[j].high, i)
		}
	}
	return spans
}

// vector returns the elements of a list, of a whole array, or of an expression over its free indexes.
func (b *builder) vector(e *syntax.Expr) (values []*ir.Node) {
	switch {
	case e.Form == syntax.List:
		for _, arg := range e.Args {
			values = append(values, b.vector(arg)...)
		}
	case e.Form == syntax.Binder && len(e.Args) == 2:
		b.each(e.Pos, []span{b.span(e)}, func([]int) { values = append(values, b.expr(e.Args[1])) })
	case e.Form == syntax.Variable && b.boundTo(e.Name) == nil && b.shape(e.Pos, e.Name) != nil:
		b.each(e.Pos, b.shape(e.Pos, e.Name), func(at []int) { values = append(values, b.read(e.Pos, elementOf(e.Name, at))) })
	default:
		b.each(e.Pos, b.free(nil, e), func([]int) { values = append(values, b.expr(e)) })
	}
	return values
}

// sum leaves out the products with a constant 0, so that a sparse matrix costs only what it holds.
func (b *builder) sum(values []*ir.Node) *ir.Node {
	total := b.Constant(0)
	for _, v := range values {
		switch {
		case v.Kind == ir.Apply && v.Func.Name == "*" && (v.Args[0].Is(0) || v.Args[1].Is(0)):
		case total.Is(0):
			total = v
		default:
			total = b.apply("+", total, v)
		}
	}
	return total
}

// subscripted reads an element. A subscript that is not constant chooses among all, and gives NaN
// if it is none of them.
func (b *builder) subscripted(e *syntax.Expr, subscripts []*ir.Node, at []int) *ir.Node {
	j := len(at)
	if j == len(subscripts) {
		return b.read(e.Pos, elementOf(e.Name, at))
	} else if subscripts[j].Kind == ir.Constant {
		return b.subscripted(e, subscripts, append(at, b.whole(e.Args[j], subscripts[j], "a subscript")))
	}
	spans := b.shape(e.Pos, e.Name)
	if len(spans) != len(subscripts) {
		return b.read(e.Pos, elementOf(e.Name, make([]int, len(subscripts)))) // which says why
	}
	var choices []*ir.Node
	b.each(e.Pos, spans[j:j+1], func(i []int) { choices = append(choices, b.subscripted(e, subscripts, append(at, i[0]))) })
	return choose(b.Graph, subscripts[j], spans[j].low, choices, math.NaN())
}

// choose returns the choice of that number, where the first has the number low.
func choose(g *ir.Graph, number *ir.Node, low int, choices []*ir.Node, otherwise float64) *ir.Node {
	value := g.Constant(otherwise)
	for k, choice := range slices.Backward(choices) {
		value = operate(g, "if", operate(g, "==", number, g.Constant(float64(low+k))), choice, value)
	}
	return value
}

// misshapen explains an element that an array does not have, or returns "".
func misshapen(e element, spans []span) string {
	var ranges []string
	inside := len(e.at) == len(spans)
	for j, s := range spans {
		ranges, inside = append(ranges, fmt.Sprintf("%d..%d", s.low, s.high)), inside && s.low <= e.at[j] && e.at[j] <= s.high
	}
	switch whole := e.base + "[" + strings.Join(ranges, ", ") + "]"; {
	case inside:
		return ""
	case len(spans) == 0:
		return e.base + " is not an array, so it takes no subscript"
	case len(e.at) == 0:
		return fmt.Sprintf("%s is an array, %s; give it a subscript, or add it up with sum(%[1]s)", e.base, whole)
	default:
		return fmt.Sprintf("there is no %s in %s", e.name, whole)
	}
}
