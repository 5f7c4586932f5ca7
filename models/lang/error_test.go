package lang_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
)

func TestAnErrorShowsItsLine(t *testing.T) {
	_, err := lang.Compile("my.kish", "param σ波 = 1\r\nparam sigma = 1\r\n\tinit { x ~ normal(σ波, sigam) }\r\nobserve { y ~ normal(x, 1) }")
	assert.EqualError(t, err, `my.kish:3:24: unknown name "sigam"; did you mean "sigma"?
  3 |  init { x ~ normal(σ波, sigam) }
    |                         ^`)
	fault, ok := errors.AsType[*lang.Error](err)
	require.True(t, ok)
	assert.Equal(t, [2]int{3, 24}, [2]int{fault.Line, fault.Column})
}

func TestAnErrorIsShortAndOnlyText(t *testing.T) {
	long := strings.Repeat("1 + ", 1000)
	_, err := lang.Compile("m.kish", "init { x = "+long+"\x1b[2J"+long+"1 }")
	require.Error(t, err)
	assert.Less(t, len(err.Error()), 300)
	assert.NotContains(t, err.Error(), "\x1b")
}

// completed adds the blocks that a fragment leaves out, after it.
func completed(fragment string) string {
	for _, block := range []string{"init { x ~ normal(0, 1) }", "observe { y ~ normal(x, 1) }"} {
		if name, _, _ := strings.Cut(block, "{"); !strings.Contains(fragment, name) {
			fragment += "\n" + block
		}
	}
	return fragment
}

func TestCompileErrors(t *testing.T) {
	for fragment, want := range map[string]string{
		"step { x ~ nromal(x, 1) }":                          `1:12: unknown distribution "nromal"; did you mean "normal"?`,
		"step { x ~ gaussian(x, 1) }":                        `1:12: unknown distribution "gaussian"; the choices are normal,`,
		"step { x ~ normal(x) }":                             `1:12: normal(mean, sd) takes 2 arguments, not 1`,
		"step { x ~ x + normal(0, 1) }":                      `1:12: expected one distribution`,
		"step { x = x + normal(0, 1) }":                      `1:16: normal is a distribution, so it needs a line of its own`,
		"step { x = sqr(x) }":                                `1:12: unknown function "sqr"; did you mean "sqrt"?`,
		"step { x = normal_cdf(x, 1) }":                      `1:12: normal_cdf takes 1 or 3 arguments, not 2`,
		"step { x = x(1 - x) }":                              `1:12: x is not a function; multiply with *`,
		"step { x = ifelse(x, 1, 2) }":                       `1:12: write a conditional as: if c then a else b`,
		"step { x = rain }":                                  `1:12: unknown name "rain"; declare it with param or input`,
		"step { x = y }":                                     `1:12: unknown name "y"; an observed column cannot be read`,
		"step { v += 1 }":                                    `1:8: unknown name "v"; it is not set yet`,
		"step { repeat 2 { v = 1 }; x = v }":                 `1:32: unknown name "v"; it is first set inside a repeat`,
		"step { X ~ normal(x, 1) }":                          `1:8: X is not in the state, and nothing reads it; did you mean "x"?`,
		"step { dt = 1 }":                                    `1:8: dt is built in`,
		"step { loglik += 1 }":                               `1:8: loglik can only be added to, and only in observe`,
		"step { repeat x { x += 1 } }":                       `1:15: the number of repeats must be the same for every particle`,
		"step { repeat 2.5 { x += 1 } }":                     `1:15: the number of repeats is 2.5, but must be a whole number`,
		"observe { y ~ normal(v, 1) }\nstep { v = 1 }":       `1:22: unknown name "v"; it is a temporary of step`,
		"observe { x = 1; y ~ normal(x, 1) }":                `1:11: observe cannot change the state x`,
		"observe { y ~ normal(x, 1); y ~ normal(x, 2) }":     `1:29: the column y is already observed`,
		"observe { repeat 2 { v = 1 }; y ~ normal(x, 1) }":   `1:11: repeat belongs in step or init`,
		"observe { v = 1 }":                                  `1:1: observe weighs nothing`,
		"init { }":                                           `1:1: init sets nothing`,
		"init { x = 0; repeat 2 { v = 1 } }":                 `1:26: what init sets is state`,
		"input y":                                            `3:11: the column y is an input`,
		"input u\nparam u = 1":                               `u is already a parameter`,
		"param x = 1":                                        `2:8: x is already a parameter, on line 1`,
		"param a = 1\nparam b = 2*a":                         `2:13: a default, a support or a prior may use only numbers, not a`,
		"param a = 0 in (0, 1)":                              `1:11: the default of a is 0, which is not in (0, 1); a square bracket includes an end`,
		"param a = 0 in (1, -1)":                             `1:17: the support (1, -1) must run from a lower number to a higher one`,
		"param a = 1 in (0, Inf)":                            `not Inf; did you mean "inf"?`,
		"param a = 1 ~ poisson(1)":                           `1:15: poisson gives whole numbers, and a prior must be continuous`,
		"param a = 1 ~ normal(1, -1)":                        `1:25: the sd of normal is -1`,
		"start t":                                            `1:7: start may use only numbers and parameters`,
		"# init { } and observe { } are still to be written": `m.kish: the model has no init block`,
	} {
		_, err := lang.Compile("m.kish", completed(fragment))
		assert.ErrorContains(t, err, want, fragment)
	}
}

func TestBadParametersAreRefusedBeforeTheRun(t *testing.T) {
	for fragment, want := range map[string]string{
		"param s = -1\nstep { x ~ normal(x, s) }":           `2:22: the sd of normal is -1, but must be finite and not negative`,
		"param p = 1.5\nobserve { y ~ bernoulli(p) }":       `2:25: the probability of bernoulli is 1.5, but must be between 0 and 1`,
		"param r = 2\ninit { x ~ normal(0, sqrt(1 - r)) }":  `2:22: the sd of normal is NaN, but must be finite and not negative; look for 0/0`,
		"param n = 0.5\nstep { repeat n { x += 1 } }":       `2:15: the number of repeats is 0.5`,
		"param d = -1\nstart d":                             `2:7: start is -1`,
		"param lower = 2\nstep { x ~ uniform(lower, 1.5) }": `the upper end of uniform is 1.5, which is below its lower end, 2`,
	} {
		_, err := smc.New(compile(t, completed(fragment)), 10)
		assert.ErrorContains(t, err, want, fragment)
	}
	sv := compile(t, exampleText(t, "sv"))
	_, err := sv.With(map[string]float64{"rho": 1})
	assert.ErrorContains(t, err, "m.kish:5:7: rho is 1, but must be in (-1, 1)")
	_, err = sv.With(map[string]float64{"roh": 0.5})
	assert.EqualError(t, err, `m.kish: unknown parameter "roh"; did you mean "rho"?`)
}

func TestARunTimeErrorNamesTheLineAndTheRow(t *testing.T) {
	rows := lang.Rows([]float64{1, 0, 1, 1}, []float64{0, 0, 1, 0})
	for fragment, want := range map[string]string{
		"step { x ~ normal(x, 1 - 2*u) }":                   `2:22: the sd of normal is -1`,
		"step { x ~ normal(x, exp(x)*(1 - 2*u)) }":          `2:22: the sd of normal is -`,
		"step { x ~ normal(x + log(1 - 2*u), 1) }":          `2:19: the mean of normal is NaN`,
		"step { x += 1/(1 - u) }":                           `2:8: the state x is +Inf, but must be finite; look for a division by 0`,
		"step { repeat 1e6*u { x += 1 } }":                  `2:15: this would repeat 1000000 times in one step, and the limit is 100000`,
		"observe { y ~ bernoulli(inv_logit(x) + u) }":       `2:25: the probability of bernoulli is 1.`,
		"observe { y ~ normal(0, (1 - 2*u)*exp(x/2)) }":     `2:26: the sd of normal is -`,
		"observe { y ~ poisson(exp(x)*(1 - 2*u)) }":         `2:23: the mean of poisson is -`,
		"observe { y ~ beta(1, 1 - u/2) }":                  `2:11: y is 1, where this beta has an infinite density`,
		"observe { y ~ normal(x, 1); loglik += 0/(1 - u) }": `2:29: this term of loglik is NaN`,
	} {
		err := failure(t, completed("input u\n"+fragment), rows)
		assert.ErrorContains(t, err, "m.kish:"+want, fragment)
		stopped, ok := errors.AsType[*smc.StepError](err)
		require.True(t, ok, fragment)
		assert.Equal(t, 2, stopped.Step, fragment)
		assert.ErrorAs(t, err, new(*lang.Error))
	}
}

func TestRowsThatDoNotSuitTheModel(t *testing.T) {
	const text = "input u\ninit { x = u }\nstep { x += u*dt }\nobserve { y ~ poisson(x) }"
	good := lang.Row{Values: []float64{1, 1}}
	for want, row := range map[string]lang.Row{
		"4:11: the column y holds 2.5, but poisson needs a whole number": {Values: []float64{2.5, 1}},
		"2:12: the input u is missing":                                   {Values: []float64{1, math.NaN()}},
		"3:15: dt is -1":                                                 {DT: -1, Values: good.Values},
		"the row has 1 values, but the model takes 2":                    {Values: []float64{1}},
	} {
		assert.ErrorContains(t, failure(t, text, []lang.Row{good, row}), want)
	}
}

func TestParsePrior(t *testing.T) {
	prior, err := lang.ParsePrior(" uniform( 0,3*50 ) ")
	require.NoError(t, err)
	assert.InDelta(t, -math.Log(150), prior.LogProb(10), 1e-15)
	assert.Equal(t, []float64{0, 37.5, 150}, []float64{prior.Quantile(0), prior.Quantile(0.25), prior.Quantile(1)})

	_, err = lang.ParsePrior("unifrom(0, 1)")
	assert.EqualError(t, err, "unknown distribution \"unifrom\"; did you mean \"uniform\"?\n   | unifrom(0, 1)\n   | ^")
	for text, want := range map[string]string{
		"": "expected a value", "3": "expected one distribution", "normal(mu, 1)": "only numbers, not mu",
		"normal(1, 0)": "allows only the value 1", "uniform(0, inf)": "must be a finite number", "normal(0, 1": "never closed",
	} {
		_, err = lang.ParsePrior(text)
		assert.ErrorContains(t, err, want, text)
	}
}
