//go:build long

package fit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

func TestEveryMethodWithDefaultsMeetsTheExactPosterior(t *testing.T) {
	eachMethod(t, bayesian, func(t *testing.T, method fit.Method) {
		result := run(t, riverProblem(t, data.Nile()), fit.Options{Method: method, Seed: 1})
		matches(t, riverPosterior(data.Nile()), result)
		for _, e := range result.Estimates {
			t.Logf("%s: mean %.2f ± %.2f, sd %.2f", e.Name, e.Value, e.MCSE, e.SD)
		}
	})
}

func TestSMC2WithDefaultsMeetsTheExactEvidence(t *testing.T) {
	result := run(t, riverProblem(t, data.Nile()), fit.Options{Method: fit.SMC2})
	exact := testkit.Value(t, "nile", "posterior", "log_evidence")
	t.Logf("off by %+.3f ± %.3f", result.LogEvidence-exact, result.LogEvidenceSE)
	testkit.WithinSE(t, exact, result.LogEvidence, result.LogEvidenceSE, "log evidence")
	assert.Less(t, result.LogEvidenceSE, 0.1)
}

func TestIF2WithDefaultsFindsTheNilesMaximumAtTenSeeds(t *testing.T) {
	for seed := range uint64(10) {
		e := run(t, riverText(t, data.Nile(), smc.WithBootstrap()), fit.Options{Method: fit.IF2, Chains: 1, Seed: seed}).Estimates
		short := testkit.Value(t, "nile", "mle", "loglik") - riverLogLikelihood(data.Nile(), e[0].Value, e[1].Value)
		assert.Less(t, short, 0.2)
		t.Logf("short by %.3f", short)
	}
}

func TestCalibrationAtLength(t *testing.T) {
	eachMethod(t, bayesian, func(t *testing.T, method fit.Method) {
		p := calibrate(t, method, shortWalk(t), 600, unchanged)
		assert.Greater(t, p, falseAlarm)
		t.Log("p =", p)
	})
}
