package lang_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
)

func TestDerivedProposalsMeetTheExactLikelihood(t *testing.T) {
	texts := map[string]string{
		"a clock that the measurement reads": "init { x ~ normal(0, 1); k = 1 }\nstep { x ~ normal(x/k, 1); k += k^2/4 }\nobserve { y ~ normal(k*x, k/2); loglik -= k }",
		"a start":                            "start 2\ninit { x ~ normal(0, 1) }\nstep { x ~ normal(x/2, 1) }\nobserve { y ~ normal(x, 1) }",
	}
	for name, c := range linearSpellings {
		texts[name] = c.text
	}
	rows := lang.Rows([]float64{1, 1.5, math.NaN(), 1.8, 4}, covariate[:5])
	for name, text := range texts {
		m := compile(t, "input u\n"+text)
		solved, err := smc.New(m, 1)
		require.NoError(t, err)
		require.Equal(t, smc.Solved, solved.Inference(), name)
		_, err = solved.Run(t.Context(), rows)
		require.NoError(t, err)
		var ratios, means []float64
		for seed := range uint64(40) {
			f := filter(t, m, rows, 500, smc.WithProposal(), smc.WithLookAhead(), smc.WithThreshold(1), smc.WithSeed(seed))
			assert.InDelta(t, 500, f.ESS(), 1e-6, "%s: a fully adapted filter has equal weights", name)
			ratio := math.Exp(f.LogLikelihood() - solved.LogLikelihood())
			ratios, means = append(ratios, ratio), append(means, ratio*f.Summarize(nil)[0].Mean)
		}
		testkit.MeanIs(t, 1, ratios, name)
		testkit.MeanIs(t, solved.Summarize(nil)[0].Mean, means, name)
	}
}

func TestOnlyALinearModelHasAProposal(t *testing.T) {
	for _, text := range []string{exampleText(t, "sv"), "init { x = 1 }\nobserve { y ~ normal(x, 1) }"} {
		_, err := smc.New(compile(t, text), 10, smc.WithProposal())
		require.ErrorIs(t, err, smc.ErrUnsupported)
		assert.ErrorContains(t, err, "no proposal can be derived")
	}
}

type flatLookAhead struct{ *lang.Model }

func (flatLookAhead) LookAhead(_ *smc.Block, _ lang.Row, _, out []float64) { clear(out) }

func TestAModelInGoMayAddWhatItsTextLacks(t *testing.T) {
	m := flatLookAhead{compile(t, exampleText(t, "sv"))}
	_, err := smc.New(m, 10, smc.WithLookAhead())
	require.NoError(t, err)
	_, err = smc.New(m, 10, smc.WithProposal())
	require.ErrorIs(t, err, smc.ErrUnsupported)
}
