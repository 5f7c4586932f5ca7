package lang

import (
	"github.com/kish-smc/kish/models/lang/internal/vm"
	"github.com/kish-smc/kish/smc"
)

// InitColumns is [Model.Init] with a value for each particle of those parameters whose
// column is not nil; see fit.Columnar. A particle whose values are bad becomes NaN.
func (m *Model) InitColumns(b *smc.Block, y Row, x []float64, columns [][]float64) {
	m.run(first, b, y, &vm.Env{State: x, Columns: columns})
}

// TransitionColumns is [Model.Transition] with parameters as columns.
func (m *Model) TransitionColumns(b *smc.Block, y Row, x []float64, columns [][]float64) {
	m.run(next, b, y, &vm.Env{State: x, Columns: columns})
}

// LogLikelihoodColumns is [Model.LogLikelihood] with parameters as columns.
func (m *Model) LogLikelihoodColumns(b *smc.Block, y Row, x []float64, columns [][]float64, out []float64) {
	m.run(likelihood, b, y, &vm.Env{State: x, Columns: columns, Out: out})
}
