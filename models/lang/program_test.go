package lang_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
)

// A trial is a block of random particles, for a model with a random number of components.
type trial struct {
	*generator
	states  []string
	x       []float64
	columns [][]float64 // of p and q; nil in half the trials
}

const trialParticles = 11 // a whole vector, and a tail

var trialRow = lang.Row{Time: 4.5, DT: 0.75, Values: []float64{0.4, -1.25}}

func newTrial(seed uint64, forms []form, numbers ...float64) *trial {
	c := &trial{generator: &generator{Rand: rand.New(rand.NewPCG(seed, 0)), forms: forms, numbers: numbers}}
	c.states = []string{"a", "b", "c", "d", "e", "f"}[:1+c.IntN(6)]
	c.variables = slices.Clone(c.states)
	values := func(n int) (x []float64) {
		for range n {
			x = append(x, pick(c.generator, 2*c.NormFloat64(), c.Float64(), pick(c.generator, numbers...)))
		}
		return x
	}
	c.x = values(trialParticles * len(c.states))
	if seed%2 == 1 {
		c.columns = [][]float64{values(trialParticles), pick(c.generator, nil, values(trialParticles))}
	}
	return c
}

func (c *trial) model(t *testing.T, step, observe string) *lang.Model {
	return compile(t, fmt.Sprintf("param p = 0.3\nparam q = -2\ninput u\ninit { %s = 0 }\nstep %s\nobserve { %s }",
		strings.Join(c.states, " = 0; "), step, observe))
}

func thirdRow() *smc.Block {
	b := smc.NewBlock(1)
	b.Reset(2)
	return b
}

func (c *trial) scope(particle int) scope {
	s := scope{"p": 0.3, "q": -2, "u": trialRow.Values[1], "t": 2, "time": trialRow.Time, "dt": trialRow.DT, "pi": math.Pi}
	for k, name := range c.states {
		s[name] = c.x[particle*len(c.states)+k]
	}
	for k, column := range c.columns {
		if column != nil {
			s[[]string{"p", "q"}[k]] = column[particle]
		}
	}
	return s
}

// Assignments must agree to the last bit, through repeats and whatever is shared, hoisted or
// computed in place. A state that is not finite must be an error, except with columns.
func TestProgramsAgreeWithATreeWalk(t *testing.T) {
	const trials = 1500
	compared := 0
	for seed := range uint64(trials) {
		c := newTrial(seed, allForms, 0, 1, 2, 3, 0.5, 0.1)
		step := c.block(1+c.IntN(6), 3)
		var want []float64
		for i := range trialParticles {
			s := c.scope(i)
			step.run(s)
			for _, name := range c.states {
				want = append(want, s[name])
			}
		}
		b, got := thirdRow(), slices.Clone(c.x)
		c.model(t, step.text, "y ~ normal(a, 1)").TransitionColumns(b, trialRow, got, c.columns)
		if c.columns == nil && slices.ContainsFunc(want, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
			require.ErrorContains(t, b.Err(), "but must be finite", step.text)
			continue
		}
		require.NoError(t, b.Err(), step.text)
		require.Equal(t, fmt.Sprint(want), fmt.Sprint(got), step.text)
		compared++
	}
	require.Greater(t, compared, trials/2)
}

// The mean and scale of a normal are regrouped into fused kernels, which may change rounding.
func TestFusedDistributionsAgreeWithATreeWalk(t *testing.T) {
	smooth := append(slices.Clone(linearForms), linearForms[0], linearForms[1], of1("tanh", math.Tanh))
	compared := 0
	for seed := range uint64(600) {
		c := newTrial(seed, smooth, 1, 2, 0.5, 0.7)
		moved, mean, power := c.expression(4), c.expression(c.IntN(3)), c.expression(2)
		sd := pick(c.generator, form{"exp(%s)", func(v, _, _ float64) float64 { return math.Exp(v) }},
			form{"3*exp(%s/2)", func(v, _, _ float64) float64 { return 3 * math.Exp(v/2) }},
			form{"sqrt(exp(%s)*dt)/2", func(v, _, _ float64) float64 { return math.Sqrt(math.Exp(v)*trialRow.DT) / 2 }})
		var want []float64
		for i := range trialParticles {
			s := c.scope(i)
			want = append(want, moved.eval(s), distuv.Normal{Mu: mean.eval(s), Sigma: sd.of(power.eval(s), 0, 0)}.LogProb(trialRow.Values[0]))
		}
		if slices.ContainsFunc(want, func(v float64) bool { return !(math.Abs(v) < 1e6) }) {
			continue
		}
		m := c.model(t, "{ a ~ normal("+moved.text+", 0) }", "y ~ normal("+mean.text+", "+fmt.Sprintf(sd.format, power.text)+")")
		b, x, logw := thirdRow(), slices.Clone(c.x), make([]float64, trialParticles)
		m.LogLikelihoodColumns(b, trialRow, x, c.columns, logw)
		require.Equal(t, c.x, x, "weighing changed the particles")
		m.TransitionColumns(b, trialRow, x, c.columns)
		require.NoError(t, b.Err(), m.Source())
		for i := range trialParticles {
			require.InDelta(t, want[2*i], x[i*len(c.states)], 1e-9*(1+math.Abs(want[2*i])), m.Source())
			require.InDelta(t, want[2*i+1], logw[i], 1e-9*(1+math.Abs(want[2*i+1])), m.Source())
		}
		compared++
	}
	require.Greater(t, compared, 300)
}
