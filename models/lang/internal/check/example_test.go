package check_test

import (
	"fmt"

	"github.com/kish-smc/kish/models/lang/internal/check"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

func ExampleFile() {
	file, _ := syntax.Parse(`
		init    { x ~ normal(0, 1) }
		step    { x ~ normal(x, 1) }
		observe { count ~ poisson(exp(x)) }`)
	model, _ := check.File(file, check.Given{})
	for _, c := range append(model.States, model.Observed...) {
		fmt.Println(c.Name, "is discrete:", c.Discrete)
	}
	// Output:
	// x is discrete: false
	// count is discrete: true
}
