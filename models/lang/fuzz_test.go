package lang_test

import (
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/smc"
)

// requireLocated checks that an error is an Error, at a place that the text has.
func requireLocated(t *testing.T, err error, text string) {
	var fault *lang.Error
	require.ErrorAs(t, err, &fault)
	require.LessOrEqual(t, fault.Line, 1+strings.Count(text, "\n")+strings.Count(text, "\r"))
	require.NotContains(t, fault.Message, "Rule", "the grammar's own names mean nothing to a user")
	require.NotContains(t, err.Error(), "\x1b")
}

// Any text is refused with a place, or is a model whose methods give numbers or such an error.
func FuzzCompile(f *testing.F) {
	for _, name := range slices.Concat(exampleNames, laterNames) {
		f.Add(exampleText(f, name))
	}
	f.Add("input u\ninit{x=u;z~beta(1,2)}step{repeat t{repeat 2{x+=z}};z=if x<1 or not z then -x^2 else mod(z,2)}observe{loglik+=x}")
	f.Add("param p=1\ninit{a=p;b~laplace(0,1)}step{k~poisson(p);a+=k;z~normal(0,1);b=b*exp(z)/p}observe{y~binomial(a,.5)}")
	for _, text := range sameMeaning {
		f.Add("version 2\n" + text[0])
	}
	f.Fuzz(requireSound)
}

func requireSound(t *testing.T, text string) {
	m, err := lang.Compile("m.kish", text)
	if err == nil {
		err = m.Validate()
	}
	if err != nil {
		requireLocated(t, err, text)
		return
	}
	const n = 3
	row := lang.Row{Time: 1, DT: 1, Values: slices.Repeat([]float64{1}, len(m.Measured())+len(m.Inputs()))}
	row.Covariates = slices.Repeat([]float64{0}, 1+len(m.Covariates()))
	x, out := make([]float64, n*m.Width()), make([]float64, n*max(len(m.Measured()), 1))
	columns := make([][]float64, len(m.Parameters()))
	for k, p := range m.Parameters() {
		if !p.Discrete {
			columns[k] = slices.Repeat([]float64{p.Value}, n)
		}
	}
	b := smc.NewBlock(1)
	for _, call := range []func(){
		func() { m.Init(b, row, x) },
		func() { m.Transition(b, row, x) },
		func() { m.LogLikelihood(b, row, x, out[:n]) },
		func() { m.InitLogDensity(b, row, x, out[:n]) },
		func() { m.TransitionLogDensity(b, row, x, x, out[:n]) },
		func() { m.Observe(b, row, x, out) },
		func() {
			if m.Lacks((*smc.Proposer[float64, lang.Row])(nil)) == nil {
				m.ProposeInit(b, row, x, out[:n])
				m.Propose(b, row, x, out[:n])
			}
		},
	} {
		b.Reset(1)
		if call(); b.Err() != nil {
			requireLocated(t, b.Err(), text)
			clear(x)
			clear(out)
		}
		require.False(t, slices.ContainsFunc(slices.Concat(x, out), math.IsNaN), "NaN without an error:\n%s", text)
	}
	for k := range m.Components() {
		m.Column(out[:n], x, k)
	}
	m.Treatments()
	m.Timing()
	m.InitColumns(b, row, x, columns)
	m.TransitionColumns(b, row, x, columns)
	m.LogLikelihoodColumns(b, row, x, columns, out[:n])
}

// Few mutations of a text still parse, so here the fuzzer steers the grammar instead.
func FuzzWellFormedModels(f *testing.F) {
	for seed := range byte(30) {
		f.Add([]byte{seed})
	}
	f.Fuzz(func(t *testing.T, choices []byte) {
		g := &generator{
			Rand: rand.New(&steered{choices, rand.NewPCG(uint64(crc32.ChecksumIEEE(choices)), 0)}), forms: allForms,
			numbers: []float64{0, 0.5, 1, 2, 3, 1e-300, 1e300}, variables: []string{"a", "b"},
		}
		requireSound(t, g.model())
	})
}

// The same for version 2, whose statements are put together from parts that need not suit each other.
func FuzzArraysAndBlocks(f *testing.F) {
	for seed := range byte(60) {
		f.Add([]byte{seed})
	}
	f.Fuzz(func(t *testing.T, choices []byte) {
		g := &generator{Rand: rand.New(&steered{choices, rand.NewPCG(uint64(crc32.ChecksumIEEE(choices)), 0)})}
		requireSound(t, g.expand(`version 2
index i = 3; covariate c; input u; param p[i] = 0.5; data d[i, i] = 1; `+pick(g, "", "start p[1]")+`
let w[i] = p[i]*i; fn f(z) = z + a; report r = $v
init { a ~ gamma(2, 2); x[i] ~ $d; counter n }
step { $s; $s; $s }
observe { y ~ $d; o[1..2] ~ multinomial(4, [$v, 1]) }`, 0))
	})
}

var parts = map[byte][]string{
	'v': {"1", "0", "a", "2", "p[2]", "w[3]", "c", "u", "dt", "lag(y)", "lag(y, 2, 1)", "f($v)", "p[$v]", "sum(p)", "sum(k in i: d[k, 1]*$v)", "$v*$v", "(if $v then $v else $v)"},
	'd': {"normal($v, $v)", "poisson($v)", "gamma_noise($v, $v)", "categorical([$v, $v])", "floored($d, $v)", "mixture($v, $d, 1, $d)",
		"truncated(normal($v, $v), $v, inf)", "truncated(poisson($v), 1, $v)", "rounded_normal($v, $v)"},
	's': {"a = $v", "x[i] += $v", "x[i] ~ $d", "a ~ $d", "n += $v", "push x = $v", "z[i] = x[i]", "a, n ~ exits(3, dt, $v, $v)", "x[i] ~ multi_normal(x, d)",
		"x[i] ~ multinomial(2, w)", "if $v { $s }", "if $v { $s } else { $s }", "every 0.5 { $s; $s }", "for k in 1..2 { $s }", "x[$v] = 1"},
}

func (g *generator) expand(text string, depth int) string {
	before, after, found := strings.Cut(text, "$")
	if !found {
		return text
	}
	choices := parts[after[0]]
	if depth > 3 {
		choices = choices[:3]
	}
	return before + g.expand(pick(g, choices...), depth+1) + g.expand(after[1:], depth)
}

// steered makes one choice from each byte, and then goes on at random.
type steered struct {
	choices []byte
	then    rand.Source
}

func (s *steered) Uint64() uint64 {
	if len(s.choices) == 0 {
		return s.then.Uint64()
	}
	choice := s.choices[0]
	s.choices = s.choices[1:]
	return uint64(choice) * 0x0101010101010101
}

func (g *generator) model() string {
	draw := func(name string) string {
		family := pick(g, dist.Families...)
		var args []string
		for range family.Params {
			args = append(args, g.expression(g.IntN(3)).text)
		}
		return fmt.Sprintf("%s ~ %s(%s)\n", name, family.Name, strings.Join(args, ", "))
	}
	observe := draw("y") + pick(g, "", draw("a"), "loglik += "+g.expression(2).text)
	var step string
	for range 1 + g.IntN(5) {
		switch g.IntN(5) {
		case 0:
			step += g.statement(2).text + "\n"
		case 1:
			step += "repeat 2 { " + draw(pick(g, g.variables...)) + "}\n"
		case 2:
			step, g.variables = step+draw("z"), append(g.variables, "z")
		default:
			step += draw(pick(g, g.variables...))
		}
	}
	return fmt.Sprintf("param p = 0.5\nparam q = 2\ninput u\n%s\ninit { a ~ gamma(q, 2); b ~ poisson(q) }\nstep {\n%s}\nobserve {\n%s\n}",
		pick(g, "", "start p"), step, observe)
}

// A prior prints as text that gives the same prior.
func FuzzParsePrior(f *testing.F) {
	for _, text := range []string{"uniform(0, 150)", "student_t(3, -1, 2^.5)", "beta(2, 1e3)", "gamma(.1, 2)", "wrapped_normal(pi, 1)"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		prior, err := lang.ParsePrior(text)
		if err != nil {
			requireLocated(t, err, text)
			return
		}
		again, err := lang.ParsePrior(prior.(interface{ String() string }).String())
		require.NoError(t, err)
		require.Equal(t, prior, again)
		require.LessOrEqual(t, prior.Quantile(0), prior.Quantile(0.5))
		require.LessOrEqual(t, prior.Quantile(0.5), prior.Quantile(1))
	})
}
