package vm_test

import (
	"fmt"

	"github.com/kish-smc/kish/models/lang/internal/check"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
	"github.com/kish-smc/kish/models/lang/internal/vm"
)

func Example() {
	file, _ := syntax.Parse(`
		init    { x = 0 }
		step    { x = 2*x + 1 }
		observe { y ~ normal(x, 1) }`)
	model, _ := check.File(file, check.Given{})
	program, _ := vm.Compile(model.Graph, model.Next(), 1)

	env := vm.Env{Particles: 3, State: []float64{0, 1, 2}}
	fault := program.Run(&env, make([]float64, program.Memory(env.Particles)))
	fmt.Println(env.State, fault == nil)
	// Output: [1 3 5] true
}
