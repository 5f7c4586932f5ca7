package models

import (
	"cmp"
	"fmt"
	"math"

	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/vec"
)

// Compartments counts the susceptible and the infected. The rest have recovered.
type Compartments struct {
	S, I float64
}

// A Count is a whole number Y, taken DT after the row before. A Y of NaN is missing.
type Count struct {
	DT, Y float64
}

// SIR is an epidemic with infections at the rate Beta·s·i/Population, and recoveries at the rate
// Gamma·i. One time unit before the first row, I0 of the Population are infected and the rest
// susceptible. A count is Poisson(Rho·i + 1e-6).
//
// With no Substeps it follows that process in continuous time, by three second-order steps in a
// unit of time. Choose the unit so that the rates are below about 4.
//
// Otherwise it is the chain binomial, whose fitted rates depend on Substeps. An interval dt is
// ceil(dt·Substeps) equal steps of length h, each of which draws, from the same old state,
//
//	infections ~ Binomial(s, 1 − exp(−Beta·i·h/Population))
//	recoveries ~ Binomial(i, 1 − exp(−Gamma·h))
type SIR struct {
	Population, I0   float64 // whole numbers
	Beta, Gamma, Rho float64
	Substeps         float64 // in a unit of time; 0 is continuous time
}

const (
	// strayCases keeps a count possible after the epidemic has died out.
	strayCases = 1e-6
	// maxSubsteps between rows is reached when times are in seconds and rates in days.
	maxSubsteps = 100_000
	// splitSteps in a unit of time keep the curve within about 1% while the rates are below 2.
	splitSteps = 3
)

// DefaultSIR returns parameters that suit the boarding-school influenza outbreak of 1978, in days.
func DefaultSIR() SIR {
	return SIR{Population: 763, I0: 1, Beta: 2, Gamma: 0.5, Rho: 0.95}
}

// Validate checks the parameters.
func (m SIR) Validate() error {
	return cmp.Or(require("population", m.Population, isCount(m.Population) && m.Population > 0, "a whole number above 0"),
		require("i0", m.I0, isCount(m.I0) && m.I0 <= m.Population, "a whole number from 0 to the population"),
		notNegative("beta", m.Beta), notNegative("gamma", m.Gamma), notNegative("rho", m.Rho), notNegative("substeps", m.Substeps))
}

func isCount(x float64) bool { return x >= 0 && x <= 1<<53 && x == math.Floor(x) }

// Init runs the epidemic up to the first row.
func (m SIR) Init(b *smc.Block, _ Count, x []Compartments) {
	for j := range x {
		x[j] = Compartments{m.Population - m.I0, m.I0}
	}
	m.Transition(b, Count{DT: 1}, x)
}

// Transition runs the epidemic for y.DT.
func (m SIR) Transition(b *smc.Block, y Count, x []Compartments) {
	dt := y.DT
	steps := math.Ceil(dt * cmp.Or(m.Substeps, splitSteps) * (1 - 1e-12)) // 0.4 − 0.1 is a little over 0.3
	err := notNegative("the time since the last row", dt)
	if err == nil && steps > maxSubsteps {
		err = fmt.Errorf("the time since the last row, %g, takes over %d substeps; check the unit of time", dt, maxSubsteps)
	}
	if b.Fail(0, err); err != nil || steps == 0 {
		return
	}
	s, i := b.Scratch(len(x)), b.Scratch(len(x))
	m.Column(s, x, 0)
	m.Column(i, x, 1)
	if m.Substeps == 0 {
		m.split(b, s, i, int(steps), dt/steps)
	} else {
		m.chain(b, s, i, int(steps), dt/steps)
	}
	vec.SetColumn(vec.Floats(x), s, 2, 0)
	vec.SetColumn(vec.Floats(x), i, 2, 1)
}

// strike draws how many of the people are struck, if each escapes with probability exp(factor·exposure).
// The counts may take the place of the exposures.
func strike(b *smc.Block, counts, people, exposures []float64, factor float64) {
	vec.Affine(counts, exposures, factor, 0)
	vec.Exp(counts, counts)
	vec.Affine(counts, counts, -1, 1)
	b.Rand().FillBinomial(counts, people, counts)
}

func (m SIR) recoveries(b *smc.Block, counts, i []float64, time float64) {
	vec.Fill(counts, 1-vec.ExpOf(-time*m.Gamma))
	b.Rand().FillBinomial(counts, i, counts)
}

// split takes steps of length h by Strang's splitting: half a step of recoveries, a whole one of
// infections, and the other half. Those newly infected pass it on within the step.
func (m SIR) split(b *smc.Block, s, i []float64, steps int, h float64) {
	counts, contact := b.Scratch(len(s)), m.Beta*h/m.Population
	infect := func(exposures []float64) {
		strike(b, counts, s, exposures, -contact)
		vec.Sub(s, s, counts)
		vec.Add(i, i, counts)
	}
	recoverFor := func(time float64) {
		m.recoveries(b, counts, i, time)
		vec.Sub(i, i, counts)
	}
	for k := 0; k < steps && !b.Interrupted(); k++ {
		recoverFor(h * min(float64(k)+0.5, 1)) // Two halves in a row are one whole.
		infect(i)
		for j := range counts {
			// They and their own cases are infectious for (eᵍ − 1 − g)/g² of the step.
			g := float64(contact * s[j])
			counts[j] *= (12 + float64(g*(4+g))) / 24
		}
		infect(counts)
	}
	recoverFor(h / 2)
}

// chain takes steps of the chain binomial.
func (m SIR) chain(b *smc.Block, s, i []float64, steps int, h float64) {
	infections, recoveries := b.Scratch(len(s)), b.Scratch(len(s))
	for k := 0; k < steps && !b.Interrupted(); k++ {
		vec.Affine(infections, i, m.Beta, 0)
		strike(b, infections, s, infections, -h/m.Population)
		m.recoveries(b, recoveries, i, h)
		vec.Sub(s, s, infections)
		vec.Add(i, i, infections)
		vec.Sub(i, i, recoveries)
	}
}

// LogLikelihood scores the count.
func (m SIR) LogLikelihood(b *smc.Block, row Count, x []Compartments, out []float64) {
	y := row.Y
	if clear(out); math.IsNaN(y) {
		return
	}
	if !isCount(y) {
		b.Fail(0, require("the count", y, false, "a whole number, 0 or more"))
		return
	}
	mean := b.Scratch(len(x))
	m.expected(mean, x)
	logFactorial, _ := math.Lgamma(y + 1)
	vec.Log(out, mean)
	vec.Combine(out, out, mean, y, -1, -logFactorial)
}

// expected sets dst to the mean of the count.
func (m SIR) expected(dst []float64, x []Compartments) {
	m.Column(dst, x, 1)
	vec.Affine(dst, dst, m.Rho, 0)
	vec.Affine(dst, dst, 1, strayCases)
}

// Observe draws a count.
func (m SIR) Observe(b *smc.Block, _ Count, x []Compartments, out []float64) {
	m.expected(out, x)
	b.Rand().FillPoisson(out, out)
}

var (
	compartments = []smc.Component{{Name: "s", Discrete: true}, {Name: "i", Discrete: true}}
	justCount    = []smc.Component{{Name: "y", Discrete: true}}
)

// Components names s and i.
func (SIR) Components() []smc.Component { return compartments }

// Column gives s or i.
func (SIR) Column(dst []float64, x []Compartments, k int) { vec.Column(dst, vec.Floats(x), 2, k) }

// Measured names the one measured number, y.
func (SIR) Measured() []smc.Component { return justCount }

// Measurement returns y.Y.
func (SIR) Measurement(y Count, _ int) float64 { return y.Y }

// WithMeasurement returns a count at the time of y.
func (SIR) WithMeasurement(y Count, values []float64) Count { return Count{y.DT, values[0]} }
