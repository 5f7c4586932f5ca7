package fit_test

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc/fit"
)

// version1 holds the options of the files in testdata/v1, which are units of riverProblem
// on shortRiver, and what they had done. No default is relied on.
var version1 = map[fit.Method]struct {
	options fit.Options
	done    int
	first   float64 // the first draw or pass of level_sd
}{
	fit.PMMH:          {fit.Options{Method: fit.PMMH, Seed: 1, Chains: 1, Warmup: 500, Iterations: 3000, MaxParticles: 1000}, 520, 138.272486},
	fit.ParticleGibbs: {fit.Options{Method: fit.ParticleGibbs, Seed: 1, Chains: 1, Warmup: 500, Iterations: 3000, Particles: 8}, 520, 95.882838},
	fit.SMC2:          {fit.Options{Method: fit.SMC2, Seed: 1, Chains: 1, Warmup: 50, Iterations: 60, Particles: 16}, 58, 0},
	fit.IF2:           {fit.Options{Method: fit.IF2, Seed: 1, Chains: 1, Iterations: 40, Particles: 300, Perturbation: 1, Cooling: 0.05, Replicates: 10}, 30, 109.200606},
}

func TestVersion1UnitsLoadAndGoOn(t *testing.T) {
	flows := shortRiver()
	exact := riverPosterior(flows)
	eachMethod(t, allMethods, func(t *testing.T, method fit.Method) {
		file, err := os.ReadFile("testdata/v1/" + method.String() + ".unit")
		require.NoError(t, err)
		stored := version1[method]
		plan := newPlan(t, riverProblem(t, flows), stored.options)
		u := load(t, plan, file)
		done, _ := u.Progress()
		assert.Equal(t, stored.done, done)
		switch result := finish(t, plan, u); method {
		case fit.IF2:
			assert.InDelta(t, stored.first, result.Searches[0].Path[1][0], 1e-6)
			there := riverLogLikelihood(flows, result.Estimates[0].Value, result.Estimates[1].Value)
			testkit.WithinSE(t, there, result.LogLikelihood, result.LogLikelihoodSE, "log-likelihood")
		case fit.SMC2: // one small run has no standard error; 200 of them had an sd of 0.27
			testkit.WithinSE(t, exact.logEvidence, result.LogEvidence, 0.27, "log evidence")
		default:
			assert.InDelta(t, stored.first, result.Chains[0].Draws[0][0], 1e-6)
			matches(t, exact, result)
		}
	})
}

func TestLoadingRefusesDamage(t *testing.T) {
	plan := newPlan(t, riverProblem(t, shortRiver()), tiny(fit.PMMH))
	file := save(t, plan.NewUnit(0))
	for i := range file {
		flipped := slices.Clone(file)
		flipped[i] ^= 4
		for _, damaged := range [][]byte{file[:i], flipped} {
			_, err := plan.LoadUnit(bytes.NewReader(damaged))
			require.ErrorIs(t, err, fit.ErrCheckpoint, "at byte %d", i)
		}
	}
	file[len("kish fit unit\n")] = 2
	_, err := plan.LoadUnit(bytes.NewReader(file))
	assert.ErrorContains(t, err, "format version 2")
}

func TestLoadingNamesTheSettingThatChanged(t *testing.T) {
	file := save(t, newPlan(t, riverProblem(t, shortRiver()), tiny(fit.PMMH)).NewUnit(1))
	for want, change := range map[string]func(*scalarProblem, *fit.Options){
		"seed was 0, and is now 5":        func(_ *scalarProblem, o *fit.Options) { o.Seed = 5 },
		"method was pmmh, and is now if2": func(_ *scalarProblem, o *fit.Options) { o.Method = fit.IF2 },
		"not among this fit's 1":          func(_ *scalarProblem, o *fit.Options) { o.Chains = 1 },
		"rows was 12, and is now 11":      func(p *scalarProblem, _ *fit.Options) { p.Data = p.Data[1:] },
		"x0 was fixed at 1000":            func(p *scalarProblem, _ *fit.Options) { p.Parameters[0].Value = 9 },
		"quartiles 75, 150, 225, and is":  func(p *scalarProblem, _ *fit.Options) { p.Parameters[3].Prior = distuv.Uniform{Max: 301} },
	} {
		problem, options := riverProblem(t, shortRiver()), tiny(fit.PMMH)
		change(&problem, &options)
		_, err := newPlan(t, problem, options).LoadUnit(bytes.NewReader(file))
		assert.ErrorIs(t, err, fit.ErrSettings)
		assert.ErrorContains(t, err, want)
	}
}
