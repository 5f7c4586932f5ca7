package lang

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/kish-smc/kish/models/lang/internal/check"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
	"github.com/kish-smc/kish/models/lang/internal/vm"
	"github.com/kish-smc/kish/smc"
)

// A Model is a compiled text with values for its parameters. It never changes, so any
// number of filters may share it.
//
// It is an smc.Model[float64, Row], whose particle is [Model.Width] numbers: the names that
// init sets, in that order, and then the older elements of delay lines and what lag and the
// reports need kept. It is also an smc.Describer and a fit.Columnar and, unless
// [Model.Lacks] says otherwise, an smc.Observer, an smc.Proposer and an smc.LookAheader with
// smc.Densities.
type Model struct {
	shared *compiled
	values []float64
}

// compiled is what does not depend on the parameters' values.
type compiled struct {
	source
	file            *syntax.File
	given           check.Given
	checked         *ir.Model
	shown, measured []smc.Component
	reports         []func() *vm.Program
	missing         []float64 // a row of NaN
	plain           *programs

	deriving  sync.Mutex
	linear    func() *linear
	proposals func() (proposals, error)
	columnar  []*programs
}

func newModel(s source, file *syntax.File, given check.Given) (*Model, error) {
	checked, fault := check.File(file, given)
	if fault != nil {
		return nil, s.locate(fault)
	}
	c := &compiled{
		source: s, file: file, given: given, checked: checked, shown: components(checked.States[:checked.Shown]), measured: components(checked.Observed),
		missing: slices.Repeat([]float64{math.NaN()}, len(checked.Observed)+len(checked.Inputs)),
		plain:   newPrograms(checked, nil, tasks),
	}
	c.linear, c.proposals = sync.OnceValue(c.deriveLinear), sync.OnceValues(c.deriveProposals)
	c.addReports()
	values := make([]float64, len(checked.Params))
	for k, p := range checked.Params {
		values[k] = p.Default
	}
	return &Model{c, values}, nil
}

func components(list []ir.Component) []smc.Component {
	converted := make([]smc.Component, len(list))
	for k, c := range list {
		converted[k] = smc.Component{Name: c.Name, Angle: c.Angle, Degrees: c.Degrees, Discrete: c.Discrete}
	}
	return converted
}

// Source returns the model's text, with "\n" line endings.
func (m *Model) Source() string { return m.shared.text }

// Inputs names the columns that the model declares with input.
func (m *Model) Inputs() []string { return slices.Clone(m.shared.checked.Inputs) }

// HasPosition reports whether the model declares its first two observed columns as a position.
func (m *Model) HasPosition() bool { return m.shared.file.Position != nil }

// UsesTime reports whether the model reads time or dt.
func (m *Model) UsesTime() bool { return m.shared.checked.UsesTime }

// Covariates names what the model declares with covariate, in the order of [Row.Covariates].
func (m *Model) Covariates() []string { return slices.Clone(m.shared.checked.Covariates) }

// Width returns how many numbers make a particle.
func (m *Model) Width() int { return len(m.shared.checked.States) }

// Init runs the init block and, if the model has a start, the step up to the first row.
func (m *Model) Init(b *smc.Block, y Row, x []float64) { m.InitColumns(b, y, x, nil) }

// Transition runs the step block.
func (m *Model) Transition(b *smc.Block, y Row, x []float64) { m.TransitionColumns(b, y, x, nil) }

// LogLikelihood runs the observe block. Missing columns add nothing.
func (m *Model) LogLikelihood(b *smc.Block, y Row, x, out []float64) {
	m.LogLikelihoodColumns(b, y, x, nil, out)
}

// InitLogDensity scores first states.
func (m *Model) InitLogDensity(b *smc.Block, y Row, x, out []float64) {
	m.run(firstDensity, b, y, &vm.Env{State: x, Target: x, Out: out})
}

// TransitionLogDensity scores moves.
func (m *Model) TransitionLogDensity(b *smc.Block, y Row, from, to, out []float64) {
	m.run(stepDensity, b, y, &vm.Env{State: from, Target: to, Out: out})
}

// Measured names the observed columns, in the order of the observe block.
func (m *Model) Measured() []smc.Component { return m.shared.measured }

// Measurement returns observed column k of the row.
func (m *Model) Measurement(y Row, k int) float64 {
	if k >= len(y.Values) {
		return math.NaN()
	}
	return y.Values[k]
}

// WithMeasurement returns a row with the time and inputs of y, and the given observed columns.
func (m *Model) WithMeasurement(y Row, values []float64) Row {
	merged := slices.Clone(m.shared.missing)
	copy(merged, y.Values)
	copy(merged[:len(m.shared.measured)], values)
	y.Values = merged
	return y
}

// Observe draws the observed columns.
func (m *Model) Observe(b *smc.Block, y Row, x, out []float64) {
	m.run(simulation, b, y, &vm.Env{State: x, Out: out})
}

// Lacks tells smc.As why the model is no smc.Observer, or has no smc.Densities. The first
// follows from a loglik term, and the second from a component without a draw of its own.
// Only a linear Gaussian model has a proposal and a look-ahead.
func (m *Model) Lacks(ability any) error {
	c := m.shared
	switch ability.(type) {
	case *smc.Observer[float64, Row]:
		if why := c.plain.faults[simulation]; why != nil {
			return c.lacking("observations cannot be drawn", why)
		}
	case *smc.Proposer[float64, Row], *smc.LookAheader[float64, Row]:
		_, err := c.proposals()
		return err
	case *smc.Densities[float64, Row]:
		if why := c.plain.faults[stepDensity]; why != nil {
			return c.lacking("step has no density", why)
		}
		if why := c.plain.faults[firstDensity]; why != nil {
			return c.lacking("the first state has no density", why)
		}
	}
	return nil
}

// run runs a task on env, which has the particles and any columns.
func (m *Model) run(task task, b *smc.Block, y Row, env *vm.Env) {
	c := m.shared
	v := c.plain
	if env.Columns != nil {
		v = c.withColumns(env.Columns)
	}
	if program := v.byTask[task]; program == nil {
		b.Fail(0, c.locate(v.faults[task]))
	} else {
		b.Fail(m.execute(program, m.Width(), b, y, env))
	}
}

// execute completes env, and runs a program on particles of that width. With an error it
// returns the particle at fault.
func (m *Model) execute(program *vm.Program, width int, b *smc.Block, y Row, env *vm.Env) (int, error) {
	env.Caller, env.Rand, env.Params, env.Particles = b, b.Rand(), m.values, len(env.State)/width
	env.Step, env.Time, env.DT, env.Row = b.Step(), y.Time, y.DT, y.Values
	env.Accuracy = y.Accuracy
	env.Knots = vm.Knots{Width: 1 + len(m.shared.checked.Covariates), Numbers: y.Covariates}
	if len(env.Row) == 0 {
		env.Row = m.shared.missing
	}
	if err := m.checkRow(y); err != nil || env.Particles == 0 {
		return 0, err
	}
	if fault := program.Run(env, b.Scratch(program.Memory(env.Particles))); fault != nil {
		return fault.Particle, m.shared.locate(fault.Error)
	}
	return 0, nil
}

func (m *Model) checkRow(y Row) error {
	if wanted := len(m.shared.missing); len(y.Values) != wanted && len(y.Values) > 0 {
		return fmt.Errorf("the row has %d values, but the model takes %d: its observed columns, and then its inputs", len(y.Values), wanted)
	}
	return nil
}
