package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A particle keeps what it needs of the rows in records, which are states that no summary shows.

// record adds one, which is 0 until it is given its values.
func (b *builder) record(site *ir.Site) *ir.Node {
	zero := ir.Output{Node: b.Constant(0), Site: site}
	if len(b.States) >= MaxElements {
		b.fail(site.Pos, "with the earlier values that it must keep, the state has more than %d numbers, which is the limit", MaxElements)
	}
	b.States, b.Init, b.Step = append(b.States, ir.Component{Name: site.Name, Record: true}), append(b.Init, zero), append(b.Step, zero)
	return b.Leaf(ir.State, len(b.States)-1, nil)
}

// A memory holds an observed column: its value at the particle's row, and then at those before.
type memory struct {
	column  string
	pos     syntax.Pos
	records []*ir.Node
}

// lag returns an observed column as it was some rows ago.
func (b *builder) lag(e *syntax.Expr) *ir.Node {
	rows, before := 1, b.Constant(0)
	if len(e.Args) < 1 || len(e.Args) > 3 || e.Args[0].Form != syntax.Variable && e.Args[0].Form != syntax.Element {
		b.fail(e.Pos, "lag takes an observed column, and optionally a number of rows and a value for before the first: lag(y), lag(y, 2) or lag(y, 1, y0)")
		return before
	} else if b.limit != "" {
		b.fail(e.Pos, "%s, not lag", b.limit)
		return before
	}
	var at []int
	for _, subscript := range e.Args[0].Args {
		at = append(at, b.whole(subscript, b.expr(subscript), "the subscript of a column"))
	}
	if len(e.Args) > 1 {
		if rows = b.bounding(e.Args[1]); rows < 1 {
			b.fail(e.Args[1].Pos, "a lag is 1 row or more, not %d", rows)
		}
	}
	if len(e.Args) > 2 {
		before = b.expr(e.Args[2])
	}
	if b.section == b.file.Init || b.fault != nil {
		return before
	}
	column := elementOf(e.Args[0].Name, at).name
	m := b.memoryOf[column]
	if m == nil {
		m = &memory{column: column, pos: e.Args[0].Pos}
		b.memories, b.memoryOf[column] = append(b.memories, m), m
	}
	age := rows
	if !b.observing() { // step reads the state of the row before
		age--
	}
	for len(m.records) <= age && b.fault == nil {
		m.records = append(m.records, b.record(&ir.Site{Pos: e.Pos, Name: fmt.Sprintf("lag(%s, %d)", column, len(m.records))}))
	}
	if b.fault != nil {
		return before
	}
	return b.apply("if", b.apply("<", b.clock(ir.StepNumber, e.Pos), b.Constant(float64(rows))), before, m.records[age])
}

// remember gives the memories their values. A missing datum is drawn, so that a gap is integrated
// out, and a simulation or a forecast goes on from its own observations.
func (b *builder) remember() {
	terms := map[string]ir.Term{}
	for _, term := range b.Terms {
		if term.Family != nil {
			terms[term.Site.Name] = term
		}
	}
	for _, m := range b.memories {
		for age, record := range m.records[min(1, len(m.records)):] {
			b.Step[record.Index].Node = m.records[age]
		}
		if _, ok := terms[m.column]; !ok {
			b.fail(m.pos, "lag needs an observed column, and %s is not one%s; the earlier values of a state are kept by push",
				m.column, words.Suggest(m.column, slices.Sorted(maps.Keys(terms))))
		} else if b.isJoint[m.column] {
			b.fail(m.pos, "%s is observed jointly with other columns, so lag cannot fill its gaps; give each column a distribution of its own", m.column)
		}
	}
	moves := [][]ir.Output{b.Step, b.Init}
	if b.Start.Node != nil { // The state at the first row comes from a step.
		moves = moves[:1]
	}
	for _, state := range moves {
		moved := b.Substitution(func(n *ir.Node) *ir.Node {
			if n.Kind == ir.State {
				return state[n.Index].Node
			}
			return nil
		})
		for k := 0; k < len(b.memories) && b.fault == nil; k++ {
			term, latest := terms[b.memories[k].column], b.memories[k].records[0]
			present, args := b.Apply(op.Present, term.X), make([]*ir.Node, len(term.Args))
			for j, arg := range term.Args {
				args[j] = b.apply("if", present, b.Constant(b.rests[term.Site][j]), moved(arg))
			}
			state[latest.Index].Node = b.apply("if", present, term.X, b.Draw(term.Family, args, nil, term.Site))
			b.Observed[term.X.Index].Filled = latest
		}
	}
}

// reports builds them from a particle alone, which therefore records what they read of its row.
func (b *builder) reports() {
	var site *ir.Site
	recorded := b.Substitution(func(n *ir.Node) *ir.Node {
		if !slices.Contains([]ir.Kind{ir.Input, ir.Covariate, ir.StepNumber, ir.Time, ir.Interval, ir.Accuracy}, n.Kind) {
			return nil
		}
		record := b.record(site)
		if b.Step[record.Index].Node = n; b.Start.Node == nil {
			b.Init[record.Index].Node = n
		}
		return record
	})
	for _, text := range b.file.Declarations {
		if d := b.declared[text.Name.Text]; d.Word == syntax.Report {
			b.elements(d, func(e element, _ *syntax.Expr) {
				site = &ir.Site{Pos: d.Name.Pos, Name: e.name}
				b.Reports = append(b.Reports, ir.Output{Node: recorded(b.read(d.Name.Pos, e)), Site: site})
			})
		}
		if len(b.Reports) > MaxElements {
			b.fail(text.Name.Pos, "a model may report at most %d numbers", MaxElements)
		}
	}
}
