package models_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
)

func TestSIRMeetsTheFluReference(t *testing.T) {
	var counts []models.Count
	for _, y := range data.Flu() {
		counts = append(counts, models.Count{DT: 1, Y: y})
	}
	sd := testkit.Value(t, "flu", "loglik_sd_1e5") * math.Sqrt(5)
	m := models.DefaultSIR()
	m.Substeps = testkit.Value(t, "flu", "params", "substeps")
	got := replicateLogLikelihood(t, m, counts, 20_000, 1)[0]
	testkit.WithinSE(t, testkit.Value(t, "flu", "loglik")-sd*sd/2, got, sd, "log-likelihood")
}

// enumerateSIR returns the exact likelihood, given how many substeps lead to each row.
func enumerateSIR(m models.SIR, counts []models.Count, substeps []int) (likelihood float64) {
	binomial := func(k, n, p float64) float64 {
		if n == 0 || p == 0 {
			return max(1-k, 0)
		}
		return distuv.Binomial{N: n, P: p}.Prob(k)
	}
	mass := map[models.Compartments]float64{{S: m.Population - m.I0, I: m.I0}: 1}
	for row, y := range counts {
		for range substeps[row] {
			h, next := y.DT/float64(substeps[row]), map[models.Compartments]float64{}
			for c, p := range mass {
				for in := 0.0; in <= c.S; in++ {
					for out := 0.0; out <= c.I; out++ {
						next[models.Compartments{S: c.S - in, I: c.I + in - out}] += p *
							binomial(in, c.S, 1-math.Exp(-m.Beta*c.I*h/m.Population)) * binomial(out, c.I, 1-math.Exp(-m.Gamma*h))
					}
				}
			}
			mass = next
		}
		for c := range mass {
			if !math.IsNaN(y.Y) {
				mass[c] *= distuv.Poisson{Lambda: m.Rho*c.I + 1e-6}.Prob(y.Y)
			}
		}
	}
	for _, p := range mass {
		likelihood += p
	}
	return likelihood
}

func TestSIRIsUnbiasedOnUnevenRows(t *testing.T) {
	m := models.SIR{Population: 9, I0: 2, Beta: 2.5, Gamma: 0.7, Rho: 0.8, Substeps: 2}
	counts := []models.Count{{DT: 1, Y: 3}, {DT: 0.6, Y: math.NaN()}, {DT: 0, Y: 5}, {DT: 2.1, Y: 0}}
	exact := enumerateSIR(m, counts, []int{2, 2, 0, 5})
	counts[0].DT = 77 // the first row is one unit after the start, whatever it says
	ratios := replicateLogLikelihood(t, m, counts, 500, 100)
	for i := range ratios {
		ratios[i] = math.Exp(ratios[i]) / exact
	}
	testkit.MeanIs(t, 1, ratios, "likelihood ratio")
}

// masterEquation returns the exact likelihood of daily counts in continuous time, by uniformisation.
func masterEquation(m models.SIR, counts []models.Count) (likelihood float64) {
	n := int(m.Population) + 1
	clock := m.Population * (m.Beta/4 + m.Gamma) // No state has events more often.
	mass := make([]float64, n*n)
	mass[(n-1-int(m.I0))*n+int(m.I0)] = 1
	for _, y := range counts {
		day := make([]float64, n*n)
		for ticks := 0.0; ticks < clock+10*math.Sqrt(clock); ticks++ {
			floats.AddScaled(day, distuv.Poisson{Lambda: clock}.Prob(ticks), mass)
			next := slices.Clone(mass)
			for at, p := range mass {
				if s, i := float64(at/n), float64(at%n); p > 0 && i > 0 {
					infection, recovery := p*m.Beta*s*i/m.Population/clock, p*m.Gamma*i/clock
					next[at] -= infection + recovery
					next[at-1] += recovery
					next[max(at-n+1, 0)] += infection
				}
			}
			mass = next
		}
		for at := range day {
			day[at] *= distuv.Poisson{Lambda: m.Rho*float64(at%n) + 1e-6}.Prob(y.Y)
		}
		mass = day
	}
	return floats.Sum(mass)
}

func TestSIRHasTheLikelihoodOfContinuousTime(t *testing.T) {
	m := models.SIR{Population: 80, I0: 3, Beta: 1.5, Gamma: 0.6, Rho: 0.9}
	var counts []models.Count
	for _, y := range []float64{6, 13, 21, 19, 14, 8, 6, 2} {
		counts = append(counts, models.Count{DT: 1, Y: y})
	}
	exact := masterEquation(m, counts)
	ratios := replicateLogLikelihood(t, m, counts, 300, 50)
	for i := range ratios {
		ratios[i] = math.Exp(ratios[i]) / exact
	}
	testkit.MeanIs(t, 1, ratios, "likelihood ratio")
}

// So many people leave no noise, and only the error of the steps.
func TestSIRFollowsItsDifferentialEquations(t *testing.T) {
	m := models.SIR{Population: 1e14, I0: 2e11, Beta: 1.5, Gamma: 0.75}
	x, b := []models.Compartments{{S: m.Population - m.I0, I: m.I0}}, smc.NewBlock(1)
	s, i := x[0].S, x[0].I
	for day := range 20 {
		const h = 1e-3
		for range 1000 { // the midpoint rule
			halfS, halfI := s-h/2*m.Beta*s*i/m.Population, i+h/2*(m.Beta*s/m.Population-m.Gamma)*i
			s, i = s-h*m.Beta*halfS*halfI/m.Population, i+h*(m.Beta*halfS/m.Population-m.Gamma)*halfI
		}
		m.Transition(b, models.Count{DT: 1}, x)
		assert.InEpsilon(t, i, x[0].I, 0.01, "day %d", day)
	}
}

func TestSIRRefusesBadInput(t *testing.T) {
	for want, change := range map[string]func(*models.SIR, *models.Count){
		"population":             func(m *models.SIR, _ *models.Count) { m.Population = 7.5 },
		"i0":                     func(m *models.SIR, _ *models.Count) { m.I0 = 764 },
		"gamma":                  func(m *models.SIR, _ *models.Count) { m.Gamma = -1 },
		"a whole number, 0 or":   func(_ *models.SIR, y *models.Count) { y.Y = 2.5 },
		"check the unit of time": func(_ *models.SIR, y *models.Count) { y.DT = 86_400 },
	} {
		m, y := models.DefaultSIR(), models.Count{DT: 1, Y: 3}
		change(&m, &y)
		f, err := smc.New(m, 10)
		if err == nil {
			_, err = f.Run(t.Context(), []models.Count{y, y})
		}
		require.Error(t, err, want)
		assert.ErrorContains(t, err, want)
	}
}
