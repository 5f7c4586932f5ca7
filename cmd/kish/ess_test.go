package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/testkit"
)

func TestESSMatchesTheReference(t *testing.T) {
	common := map[string]string{"n": "n", "ess": "ess", "max_share": "max_weight", "log_mean_weight": "log_mean_weight"}
	tail := map[string]string{"pareto_k": "pareto_k", "psis_ess": "psis_n_eff"}
	for name, c := range map[string]struct {
		flags string
		keys  []map[string]string // ours, to those of reference.json
	}{
		"weights-light":    {"--log-weights logw", []map[string]string{common, tail}},
		"weights-moderate": {"", []map[string]string{common, tail}},
		"weights-heavy":    {"--log-weights 1", []map[string]string{common, tail}},
		"apistrat":         {"--weights pw --value api00", []map[string]string{common, {"mean": "weighted_mean"}}},
		"obd-men": {
			"--target target_prob --behavior behavior_prob --value click",
			[]map[string]string{common, tail, {"mean": "snips", "ips": "ips"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			args := append([]string{"ess", testkit.Path(t, name+".csv"), "--json"}, strings.Fields(c.flags)...)
			stdout, stderr, status := runKish(t, "", args...)
			require.Zero(t, status, stderr)
			for _, keys := range c.keys {
				for ours, theirs := range keys {
					got, err := jsonNumber(stdout, ours)
					require.NoError(t, err)
					assert.InEpsilon(t, testkit.Value(t, name, theirs), got, 1e-8, ours)
				}
			}
		})
	}
}

func TestESSRefusesBadRowsWithTheirLine(t *testing.T) {
	for _, c := range []struct{ row, flags, want string }{
		{"-1,1", "--weights a", "line 3, column a: the weight -1 is negative; if the column holds logarithms, use --log-weights"},
		{"NaN,1", "--weights a", "line 3, column a: the weight is missing or NaN"},
		{",1", "--log-weights a", "line 3, column a: the weight is missing or NaN"},
		{"Inf,1", "--log-weights a", "line 3, column a: the weight is infinite"},
		{"oops,1", "--weights a", `line 3, column a: "oops" is not a number`},
		{"0,1", "--weights a", "line 2 to line 4: all weights are zero"},
		{"1,0", "--target a --behavior b", "line 3, column b: the behaviour probability is 0"},
		{"0,0", "--target a --behaviour b", "line 3, column b: the behaviour probability is 0"},
		{"1,-Inf", "--log-target a --log-behavior b", "line 3, column b: the behaviour probability is 0"},
		{"-1,-2", "--target a --behavior b", "use --log-target"},
		{"1,-2", "--target a --behavior b", "use --log-behavior"},
		{"1e308,-1e308", "--log-target a --log-behavior b", "line 3: the log ratio overflows"},
		{"1,Inf", "--weights a --value b", "line 3, column b: the value is infinite"},
		{"1,2", "--weights a --value b --range -1,1", "line 3, column b: 2 is outside --range -1,1"},
		{"1,-2", "--weights a --value b --range -1,1", "line 3, column b: -2 is outside --range -1,1"},
		{"1,", "--weights a --episode b", "line 3, column b: the episode is missing"},
		{"1,1", "--weights a --episode b", "all weights are zero"},
		{"1,1", "--weights b --episode b --value b --range 0,1", "line 2: the episode that starts here has the value 3"},
	} {
		_, stderr, status := runKish(t, "a,b\n0,1\n"+c.row+"\n0,1\n", append([]string{"ess", "-"}, strings.Fields(c.flags)...)...)
		assert.Equal(t, statusFailed, status, c)
		assert.Contains(t, stderr, c.want)
	}
}

func TestESSChecksThatRatiosAverageOne(t *testing.T) {
	var input strings.Builder
	input.WriteString("site,run,new,old\n")
	for i := range 200 {
		fmt.Fprintf(&input, "a,a%d,0.25,0.25\nb,b%d,0.15,0.25\n", i/2, i/2)
	}
	run := func(flags string) string {
		return succeed(t, input.String(), strings.Fields("ess - --target new --behavior old "+flags)...)
	}
	type verdict struct {
		Reliable  bool
		Verdict   string
		MeanRatio float64 `json:"mean_ratio"`
		SE        float64 `json:"mean_ratio_se"`
		Groups    []verdict
	}
	var rows, episodes verdict
	require.NoError(t, json.Unmarshal([]byte(run("--by site --json")), &rows))
	assert.InDelta(t, 0.8, rows.MeanRatio, 1e-12)
	assert.InDelta(t, 0.2/math.Sqrt(399), rows.SE, 1e-12)
	assert.Equal(t, []bool{false, true, false}, []bool{rows.Reliable, rows.Groups[0].Reliable, rows.Groups[1].Reliable})
	assert.Contains(t, rows.Groups[1].Verdict, "Unreliable. The ratios average 0.6 and not 1")

	assert.Contains(t, run("--by site --json"), "only if site is settled before the action")

	require.NoError(t, json.Unmarshal([]byte(run("--episode run --json")), &episodes))
	assert.InDelta(t, (1+0.36)/2, episodes.MeanRatio, 1e-12)
	assert.False(t, episodes.Reliable)
	assert.Regexp(t, `Mean ratio +0.8 \(standard error 0.01001\)`, run(""))
}

func TestESSNoticesAnUnusedCluster(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	input := "age,home village,note,w,x\n"
	for village := range 20 {
		effect := r.NormFloat64()
		for range 25 {
			note := fmt.Sprint("n", r.IntN(10))
			if village%2 == 0 {
				note = "NA"
			}
			input += fmt.Sprintf("%d,%d,%s,1,%.3f\n", 20+r.IntN(60), village, note, effect+r.NormFloat64())
		}
	}
	run := func(flags ...string) string {
		return succeed(t, input, append(strings.Fields("ess - --value x --json"), flags...)...)
	}
	out := run()
	assert.NotContains(t, out, "Healthy")
	assert.Contains(t, out, `"clustered_by": "home village"`)
	assert.Contains(t, out, `"reliable": false`)
	assert.Contains(t, out, `give --cluster \"home village\"`)
	assert.NotContains(t, run("--by", "note"), "is unreliable")
	for _, flags := range [][]string{{"--cluster", "none"}, {"--cluster", "home village"}, {"--by", "home village"}} {
		assert.NotContains(t, run(flags...), "clustered_by", flags)
	}
}

func TestESSLimitsTheGroups(t *testing.T) {
	var input strings.Builder
	input.WriteString("g,w\n")
	for i := range 100_001 {
		fmt.Fprintf(&input, "%d,1\n", i)
	}
	_, stderr, status := runKish(t, input.String(), "ess", "-", "--by", "g")
	assert.Equal(t, statusFailed, status)
	assert.Contains(t, stderr, "line 100002, column g: more groups than the limit of 100,000")
}

func TestShiftTellsCovariatesFromRowLabels(t *testing.T) {
	source, target := "n,name,kind\n", "n,name,kind\n"
	for i := range 40 {
		source += fmt.Sprintf("%d,s%d,k%d\n", i, i, i%10)
		target += fmt.Sprintf("%d,t%d,k%d\n", i, i, min(i, 9))
	}
	path := filepath.Join(t.TempDir(), "target.csv")
	require.NoError(t, os.WriteFile(path, []byte(target), 0o600))
	stdout, stderr, status := runKish(t, source, "shift", "-", path)
	require.Zero(t, status, stderr)
	assert.Contains(t, stderr, "column n goes up by 1 on every row")
	assert.Regexp(t, `Left out +name \(an identifier\)`, stdout)
	assert.Regexp(t, `(?s)kind = k9 .*\(2 closer categories\)`, stdout, "the worst category is among those shown")
}

// BenchmarkESS times the whole command against its reading alone.
func BenchmarkESS(b *testing.B) {
	for _, rows := range []int{1e6, 1e7} {
		var input bytes.Buffer
		input.WriteString("logw\n")
		r := rand.New(rand.NewPCG(1, 1))
		for range rows {
			fmt.Fprintf(&input, "%.9f\n", r.NormFloat64())
		}
		b.Run(fmt.Sprint("whole/", rows), func(b *testing.B) {
			for b.Loop() {
				require.Zero(b, ui.Run(b.Context(), commands, []string{"ess", ui.Stdio}, bytes.NewReader(input.Bytes()), io.Discard, io.Discard))
			}
		})
	}
}
