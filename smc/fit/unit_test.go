package fit_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/smc/fit"
)

func newPlan[S, Y any](t *testing.T, problem fit.Problem[S, Y], options fit.Options) *fit.Plan {
	t.Helper()
	plan, err := fit.NewPlan(problem, options)
	require.NoError(t, err)
	return plan
}

func save(t *testing.T, u *fit.Unit) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, u.Save(&file))
	return file.Bytes()
}

func load(t *testing.T, plan *fit.Plan, file []byte) *fit.Unit {
	t.Helper()
	u, err := plan.LoadUnit(bytes.NewReader(file))
	require.NoError(t, err)
	return u
}

func finish(t *testing.T, plan *fit.Plan, units ...*fit.Unit) *fit.Result {
	t.Helper()
	require.NoError(t, plan.Run(t.Context(), units))
	result, err := plan.Merge(units)
	require.NoError(t, err)
	return result
}

// sameBits compares printed results, in which NaN equals NaN.
func sameBits(t *testing.T, want, got *fit.Result) {
	t.Helper()
	text := func(r *fit.Result) string {
		return fmt.Sprint(r.Estimates, r.Chains, r.Searches, r.LogLikelihood, r.LogEvidence, r.Profile, r.Failures, r.Warnings)
	}
	require.Equal(t, text(want), text(got))
}

func TestWorkersDoNotChangeTheDraws(t *testing.T) {
	problem := riverProblem(t, shortRiver()[:5])
	eachMethod(t, allMethods, func(t *testing.T, method fit.Method) {
		chosen, split := tiny(method), tiny(method)
		chosen.Particles, chosen.Chains = 0, 3
		// A filter of this size is itself shared among workers.
		split.Particles, split.Chains, split.Warmup, split.Iterations = 20_000, 1, fit.NoWarmup, 10
		if method == fit.IF2 {
			chosen.Iterations, split.Iterations = 2, 2
		}
		for _, options := range []fit.Options{chosen, split} {
			options.Workers = 1
			want := run(t, problem, options)
			for _, options.Workers = range []int{2, 7} {
				sameBits(t, want, run(t, problem, options))
			}
		}
	})
}

func TestSeedsAndChainsDiffer(t *testing.T) {
	problem := riverProblem(t, shortRiver())
	eachMethod(t, allMethods, func(t *testing.T, method fit.Method) {
		options, ends := tiny(method), map[float64]bool{}
		for options.Seed = range 2 {
			result := run(t, problem, options)
			for _, chain := range result.Chains {
				ends[chain.Draws[19][0]] = true
			}
			for _, search := range result.Searches {
				ends[search.Values[0]] = true
			}
		}
		assert.Len(t, ends, 4)
	})
}

// countdown is a context that ends once it has been asked so many times, as in mid-filter.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestStoppingAnywhereAndLoadingChangesNothing(t *testing.T) {
	problem := riverProblem(t, shortRiver()[:6])
	eachMethod(t, allMethods, func(t *testing.T, method fit.Method) {
		options := tiny(method)
		if method == fit.PMMH {
			options.Particles = 0
		}
		plan := newPlan(t, problem, options)
		var units []*fit.Unit
		for i := range plan.Len() {
			u, stops := plan.NewUnit(i), 0
			for ; !u.Done(); stops++ {
				patience := 1 + stops%11
				if stops%11 == 0 { // long enough to measure the noise
					patience = 400 * (stops % 2)
				}
				if err := u.Run(&countdown{t.Context(), patience}, 1); err != nil {
					require.ErrorIs(t, err, context.Canceled)
				}
				u = load(t, plan, save(t, u))
			}
			require.Greater(t, stops, 5)
			units = append(units, u)
		}
		slices.Reverse(units)
		sameBits(t, run(t, problem, options), finish(t, plan, units...))
	})
}

func TestAUnitSavedAtAnyIterationEndsTheSame(t *testing.T) {
	problem := riverProblem(t, shortRiver()[:6])
	eachMethod(t, allMethods, func(t *testing.T, method fit.Method) {
		options := tiny(method)
		options.Chains, options.Workers, options.Iterations = 1, 1, 10
		plan := newPlan(t, problem, options)
		var files [][]byte
		options.Progress = func(u *fit.Unit) { files = append(files, save(t, u)) }
		want := run(t, problem, options)
		require.Greater(t, len(files), 10)
		for _, file := range files {
			sameBits(t, want, finish(t, plan, load(t, plan, file)))
		}
	})
}

func TestAFitCanBeExtendedOrCutShort(t *testing.T) {
	problem := riverProblem(t, shortRiver())
	eachMethod(t, []fit.Method{fit.PMMH, fit.ParticleGibbs, fit.IF2}, func(t *testing.T, method fit.Method) {
		options := tiny(method)
		options.Chains = 1
		first := newPlan(t, problem, options).NewUnit(0)
		require.NoError(t, first.Run(t.Context(), 0))
		options.Chains = 2
		for _, options.Iterations = range []int{35, 12} {
			plan := newPlan(t, problem, options)
			got, want := finish(t, plan, load(t, plan, save(t, first)), plan.NewUnit(1)), run(t, problem, options)
			if options.Iterations == 12 { // the acceptance rate is that of all that was run
				assert.Equal(t, fmt.Sprint(want.Estimates), fmt.Sprint(got.Estimates))
			} else {
				sameBits(t, want, got)
			}
		}
	})
}

func TestCancellingKeepsTheDrawsSoFar(t *testing.T) {
	problem, options := riverProblem(t, shortRiver()), tiny(fit.PMMH)
	options.Chains = 1
	whole := run(t, problem, options)
	for stopAt, draws := range map[int]int{10: 0, 42: 12} {
		ctx, cancel := context.WithCancel(t.Context())
		options.Progress = func(u *fit.Unit) {
			if done, _ := u.Progress(); done == stopAt {
				cancel()
			}
		}
		result, err := fit.Run(ctx, problem, options)
		cancel()
		require.ErrorIs(t, err, context.Canceled)
		if draws == 0 {
			assert.Nil(t, result)
			continue
		}
		assert.False(t, result.Complete)
		assert.Len(t, warningsOf(result, fit.WarnIncomplete), 1)
		assert.Equal(t, whole.Chains[0].Draws[:draws], result.Chains[0].Draws)
	}
}

func TestMergeChecksItsUnits(t *testing.T) {
	problem := riverProblem(t, shortRiver())
	eachMethod(t, allMethods, func(t *testing.T, method fit.Method) {
		plan := newPlan(t, problem, tiny(method))
		u := plan.NewUnit(1)
		_, err := plan.Merge([]*fit.Unit{u})
		require.ErrorIs(t, err, fit.ErrNoResult)
		assert.False(t, finish(t, plan, nil, u).Complete)
		_, err = plan.Merge([]*fit.Unit{u, u})
		assert.ErrorContains(t, err, "2 is given twice")
		_, err = newPlan(t, problem, tiny(method)).Merge([]*fit.Unit{u})
		assert.ErrorContains(t, err, "another plan")
	})
}

func TestAPanicInAModelReachesTheCaller(t *testing.T) {
	problem := direct(fit.Parameter{Name: "theta", Prior: distuv.UnitNormal}, []float64{0}, func(_, _ float64) float64 { panic("broken") })
	eachMethod(t, allMethods, func(t *testing.T, method fit.Method) {
		options := tiny(method)
		options.Workers = 2
		assert.Panics(t, func() { run(t, problem, options) })
	})
}

func TestDrawsGoToCSVInFullPrecision(t *testing.T) {
	result := run(t, riverProblem(t, shortRiver()), tiny(fit.PMMH))
	var out strings.Builder
	require.NoError(t, result.WriteCSV(&out))
	lines := strings.Split(out.String(), "\n")
	require.Len(t, lines, 1+2*20+1)
	assert.Equal(t, "chain,draw,level_sd,obs_sd", lines[0])
	assert.Equal(t, fmt.Sprint("2,20,", result.Draws("level_sd")[1][19], ",", result.Draws("obs_sd")[1][19]), lines[40])
	assert.Nil(t, result.Draws("x0"))
	assert.ErrorContains(t, run(t, riverProblem(t, shortRiver()), tiny(fit.IF2)).WriteCSV(&out), "no draws")
}
