package lang_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/models/lang"
)

func TestTiming(t *testing.T) {
	const start, seen = "init { x = 1; c = 0 }\n", "\nobserve { y ~ poisson(c) }"
	for text, want := range map[string]lang.Timing{
		start + "step { c ~ lognormal(log(c + 1), sqrt(dt)) }" + seen:                       {},
		start + "step { x ~ normal(x, sqrt(dt)); c = exp(x) }" + seen:                       {},
		start + "step { c = 2 + sin(time) }" + seen:                                         {Dated: true},
		start + "step { was = x; x ~ binomial(x, exp(-dt)); c = was - x }" + seen:           {Counts: true},
		start + "step { c ~ poisson(c + 1 + sin(time)) }" + seen:                            {Stepped: true, Dated: true},
		start + "step { x ~ normal(x, 1) }\nobserve { y ~ normal(x + time, 1) }":            {Stepped: true, Dated: true},
		start + "observe { y ~ normal(x + time, 1) }":                                       {Dated: true},
		"version 2\n" + start + "step { x ~ normal(x, 1) }\nreport r = x*dt" + seen:         {Stepped: true},
		"version 2\n" + start + "step { every 0.1 { x ~ normal(x, 1) } }" + seen:            {},
		"version 2\ninput u\n" + start + "step { x ~ normal(x, 1) }\nreport r = x*u" + seen: {},
		start + "step { c ~ poisson(x*dt) }" + seen:                                         {Counts: true},
		start + "step { c = 0; repeat 4 { n ~ poisson(x*dt); c += n } }" + seen:             {Counts: true},
		start + "step { repeat 4 { n ~ poisson(x*dt); c += n } }" + seen:                    {},
		start + "step { x ~ normal(x, 1) }\nobserve { y ~ poisson(exp(x)*dt) }":             {Stepped: true, Counts: true},
		"input u\n" + start + "step { c = c + u }" + seen:                                   {Driven: true},
		"input u\n" + start + "step { x ~ normal(x, 1) }\nobserve { y ~ normal(x + u, 1) }": {},
	} {
		assert.Equal(t, want, compile(t, text).Timing(), text)
	}
	assert.True(t, compile(t, "version 2\n"+start+"step { every 0.1 { x ~ normal(x, 1) } }"+seen).UsesTime())
	assert.Equal(t, lang.Timing{}, compile(t, exampleText(t, "sir")).Timing())
	assert.Equal(t, lang.Timing{Dated: true, Counts: true}, compile(t, exampleText(t, "seir")).Timing())
}

func TestRoundingAddsNoSubstep(t *testing.T) {
	m := compile(t, "init { n = 0 }\nstep { n = 0; repeat ceil(100*dt) { n += 1 } }\nobserve { y ~ normal(n, 1) }")
	for dt, want := range map[float64]float64{0.07: 7, 0.28: 28, 0.070001: 8, 1e-20: 1} {
		f := filter(t, m, []lang.Row{{Values: []float64{0}}, {Time: dt, DT: dt, Values: []float64{0}}}, 1)
		require.Equal(t, want, f.Particles()[0], dt)
	}
}
