package ir_test

import (
	"fmt"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
)

func ExampleGraph_Rewrite() {
	g := ir.NewGraph()
	sum := g.Apply(op.Add, g.Leaf(ir.Parameter, 0, nil), g.Constant(1))
	task := g.Rewrite(ir.Task{State: []ir.Output{{Node: sum}}}, func(n *ir.Node) *ir.Node {
		if n.Kind == ir.Parameter {
			return g.Constant(2)
		}
		return nil
	})
	fmt.Println(task.State[0].Node.Value)
	// Output: 3
}
