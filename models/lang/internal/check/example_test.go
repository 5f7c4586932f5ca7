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
	fmt.Printf("%+v\n%+v\n", model.States, model.Observed)
	// Output:
	// [{Name:x Angle:false Discrete:false}]
	// [{Name:count Angle:false Discrete:true}]
}
