package derive_test

import (
	"fmt"

	"github.com/kish-smc/kish/models/lang/internal/check"
	"github.com/kish-smc/kish/models/lang/internal/derive"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

func ExampleStepDensity() {
	file, _ := syntax.Parse(`
		init    { x = 0; v = 0 }
		step    { v ~ normal(v, 1); x += v }
		observe { y ~ normal(x, 1) }`)
	model, _ := check.File(file, check.Given{})
	_, why := derive.StepDensity(model)
	fmt.Println(why)
	// Output: 3:31: x has no noise of its own
}
