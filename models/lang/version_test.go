package lang_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/models/lang"
)

// The expected values were worked out apart from kish, from the textbook formulas.
func TestVersion1KeepsItsMeaning(t *testing.T) {
	m, err := lang.Load("testdata/version1.kish")
	require.NoError(t, err)
	row := lang.Row{Time: 10, Values: []float64{0.4, -3, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 1, 2, 2, 2, 3, 7}}
	f := filter(t, m, []lang.Row{row}, 1)
	state := map[string]float64{}
	for k, c := range m.Components() {
		state[c.Name] = f.Particles()[k]
	}
	assert.InDeltaMapValues(t, map[string]float64{
		"began": 8, "ends": 8.5 + 9 + 9.5 + 10, "passes": 4, "signs": 498, "logic": 4, "choice": 30,
		"powers": 11.764586332947717, "angles": 12.63041093977108, "shares": 1.2595420149354324, "wholes": 23,
	}, state, 1e-12)
	assert.InDelta(t, -22.069344401951, f.LogLikelihood(), 1e-11)
}

func TestOtherVersionsAreRefusedBeforeTheirSyntax(t *testing.T) {
	for fragment, want := range map[string]string{
		"# From later.\n\nversion 3\nparam x@3 = {": "3:9: this model is in version 3 of the language, and this kish reads up to version 2; upgrade kish",
		"version 0":              "1:9: expected the version of the language, as in: version 2",
		"version 1.5":            "1:9: expected the version of the language",
		"version = 1":            "1:9: expected the version of the language",
		"param a = 1\nversion 1": `2:1: expected param, input, start, init, step or observe, found "version"; the version comes first`,
	} {
		_, err := lang.Compile("m.kish", completed(fragment))
		assert.ErrorContains(t, err, want, fragment)
	}
	compile(t, completed("param version = 2"))
}
