package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/testkit"
)

func Example() {
	fmt.Println(comparison{work: "sv", against: "tuned"}.format(2, 3))
	// Output: | sv | 2.00 | tuned | 3.00 | 1.50 |
}

func TestTheTimedFiltersGetTheExactAnswers(t *testing.T) {
	t.Chdir("../..")
	for _, c := range [][2]string{
		{"library", "sv"}, {"library", "cv"}, {"library", "bearings"}, {"library", "local-level"}, {"library", "sir"},
		{"funcs", "sv"}, {"text", "sv"}, {"text", "cv"}, {"text", "bearings"}, {"text", "local-level"}, {"text", "sir"},
	} {
		var answer strings.Builder
		description := fmt.Sprintf(`{"Program": %q, "Model": %q, "Particles": 25000, "Kernels": 2}`, c[0], c[1])
		require.NoError(t, serveTurns(description, strings.NewReader("0\n"), &answer))
		var ns, got float64
		_, err := fmt.Sscan(answer.String(), &ns, &got)
		require.NoError(t, err)
		want := workloads[c[1]]
		testkit.WithinSE(t, want.logLikelihood, got, 2*want.sd, description) // a quarter of the particles
	}
}

func TestFitsMustAgree(t *testing.T) {
	old := fitted{Params: map[string]posterior{"a": {Mean: 1, MCSE: 0.03, ESS: 300}, "b": {Mean: 5, MCSE: 0.3, ESS: 100}}, seconds: 4}
	require.Equal(t, 25.0, old.rate())
	with := func(a float64) fitted {
		return fitted{Params: map[string]posterior{"a": {Mean: a, MCSE: 0.04}, "b": old.Params["b"]}}
	}
	require.NoError(t, with(1.24).agreesWith(old))
	require.ErrorContains(t, with(1.26).agreesWith(old), "the mean of a")
	require.Error(t, fitted{}.agreesWith(old))
}

// BenchmarkFilter is for profiling.
func BenchmarkFilter(b *testing.B) {
	b.Chdir("../..")
	seen := map[contestant]bool{}
	for _, row := range comparisons() {
		if row.kish.Command == "filter TEXT" {
			row.kish.Program, row.kish.Command = "text", ""
		}
		if c := row.kish; !seen[c] && !c.Crowded && c.Command == "" && c.Series == 0 {
			seen[c] = true
			b.Run(row.work, func(b *testing.B) {
				defer kernel.Use(c.Kernels)()
				rows, err := workloads[c.Model].records()
				require.NoError(b, err)
				filter, err := prepare(c, rows)
				require.NoError(b, err)
				for seed := uint64(0); b.Loop(); seed++ {
					if _, err := filter(seed); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*c.Particles*len(rows)*max(c.Elements, 1)), "ns/particle")
			})
		}
	}
}
