package fit_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/vec"
)

type pair struct{ A, B float64 }

// walks is two random walks, of which A + 2·B is measured. S is pair, or float64 twice.
type walks[S any] struct{ sd float64 }

func (walks[S]) Width() int { return 2 / len(vec.Floats(make([]S, 1))) }

func (m walks[S]) Init(b *smc.Block, _ float64, x []S) { b.Rand().FillNormal(vec.Floats(x), 0, 1) }

func (m walks[S]) Transition(b *smc.Block, _ float64, x []S) {
	for i := range vec.Floats(x) {
		vec.Floats(x)[i] += m.sd * b.Rand().Normal()
	}
}

func (m walks[S]) LogLikelihood(_ *smc.Block, y float64, x []S, out []float64) {
	for i := range out {
		out[i] = unitNormal(vec.Floats(x)[2*i]+2*vec.Floats(x)[2*i+1], y)
	}
}

func (m walks[S]) InitLogDensity(b *smc.Block, y float64, x []S, out []float64) {
	walks[S]{1}.TransitionLogDensity(b, y, make([]S, len(x)), x, out)
}

func (m walks[S]) TransitionLogDensity(_ *smc.Block, _ float64, from, to []S, out []float64) {
	clear(out)
	for i, v := range vec.Floats(to) {
		out[i/2] += distuv.Normal{Mu: vec.Floats(from)[i], Sigma: m.sd}.LogProb(v)
	}
}

func walksPlan[S any](t *testing.T, method fit.Method) *fit.Plan {
	return newPlan(t, fit.Problem[S, float64]{
		Parameters: []fit.Parameter{{Name: "sd", Value: 1, Prior: distuv.Uniform{Min: 0.5, Max: 2}}},
		Build:      func(v []float64) (smc.Model[S, float64], error) { return walks[S]{v[0]}, nil },
		Data:       []float64{1, -2, 4, 3, 7},
	}, fit.Options{Method: method, Seed: 1, Chains: 1, Warmup: 5, Iterations: 10, Particles: 4, Perturbation: 1, Cooling: 0.05, Replicates: 2})
}

// The files are units of walksPlan[pair], stopped at a progress of 8.
func TestAStructOfNumbersLoadsAsAWideState(t *testing.T) {
	eachMethod(t, allMethods, func(t *testing.T, method fit.Method) {
		file, err := os.ReadFile("testdata/v1/" + method.String() + "-struct.unit")
		require.NoError(t, err)
		asSaved, flat := walksPlan[pair](t, method), walksPlan[float64](t, method)
		u := load(t, flat, file)
		done, _ := u.Progress()
		assert.Equal(t, 8, done)
		sameBits(t, finish(t, asSaved, load(t, asSaved, file)), finish(t, flat, load(t, flat, save(t, u))))
	})
}

func TestStatesOfAnotherKindAreRefused(t *testing.T) {
	for method, want := range map[fit.Method]error{fit.ParticleGibbs: fit.ErrSettings, fit.SMC2: smc.ErrCheckpoint} {
		file, err := os.ReadFile("testdata/v1/" + method.String() + "-struct.unit")
		require.NoError(t, err)
		_, err = walksPlan[struct{ B, A float64 }](t, method).LoadUnit(bytes.NewReader(file))
		assert.ErrorIs(t, err, want)
	}
}
