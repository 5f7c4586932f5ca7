package derive

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
)

// maxSwitches limits the draws whose every outcome is tried, since each doubles the work.
const maxSwitches = 3

// Outcomes splits a move by the outcomes of its first few Bernoulli draws. Each task makes the
// move with those draws settled, and has their log probability as its terms. It returns nil if
// there is no such draw.
func Outcomes(m *ir.Model, move ir.Task) (tasks []ir.Task) {
	switches := slices.DeleteFunc(ir.Reach(move.Roots(), ir.Args), func(n *ir.Node) bool { return n.Family != dist.Bernoulli || n.Loop != nil })
	slices.SortFunc(switches, ir.ByOrder)
	switches = switches[:min(len(switches), maxSwitches)]
	for outcome := 0; outcome < 1<<len(switches) && len(switches) > 0; outcome++ {
		value := func(n *ir.Node) *ir.Node {
			if k := slices.Index(switches, n); k >= 0 {
				return m.Constant(float64(outcome >> k & 1))
			}
			return nil
		}
		t := ir.Task{State: move.State}
		for _, n := range switches {
			t.Terms = append(t.Terms, ir.Term{X: value(n), Family: n.Family, Args: n.Args, Site: n.Site})
		}
		tasks = append(tasks, m.Rewrite(t, value))
	}
	return tasks
}
