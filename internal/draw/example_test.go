package draw_test

import (
	"fmt"

	"github.com/kish-smc/kish/internal/draw"
)

func Example() {
	var plan draw.Plan
	var workspace draw.Workspace
	ancestors := make([]int32, 6)

	// Two blocks, whose weights count twice and once.
	plan.Begin(draw.Systematic, 6, []float64{1, 1}, []float64{2, 1}, 1<<63)
	plan.Settle(&workspace)
	plan.Spawn(&workspace, ancestors, 1, 2, []float64{0, 1})
	plan.Spawn(&workspace, ancestors, 0, 0, []float64{0.25, 0.75})
	fmt.Println(ancestors)
	// Output: [0 1 1 1 3 3]
}
