package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

// enterStored moves into a copy of the files that a release stored; see their README.
func enterStored(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(filepath.Join("testdata", "stored"))))
	t.Chdir(folder)
}

// commandLine runs the command on the words of a formatted line.
func commandLine(t *testing.T, format string, args ...any) string {
	t.Helper()
	return succeed(t, "", strings.Fields(fmt.Sprintf(format, args...))...)
}

// assertStillSays checks that a JSON summary has all that a stored one has, but for its wording.
func assertStillSays(t *testing.T, storedPath, summary string) {
	t.Helper()
	var compare func(path string, want, got any)
	compare = func(path string, want, got any) {
		switch want := want.(type) {
		case map[string]any:
			members, _ := got.(map[string]any)
			for key, member := range want {
				if key != "warnings" && key != "diagnosis" && key != "version" {
					compare(path+"."+key, member, members[key])
				}
			}
		case []any:
			if assert.Len(t, got, len(want), path) {
				for i, element := range got.([]any) {
					compare(fmt.Sprint(path, ".", i), want[i], element)
				}
			}
		case float64:
			tolerance := 1e-9 * math.Abs(want)
			if strings.Contains(path, ".state.lat.") || strings.Contains(path, ".state.lon.") {
				tolerance = 1e-7 // a centimetre: degrees are no part of the stored state, but worked out from its summaries
			}
			assert.InDelta(t, want, got, tolerance, path)
		default:
			assert.Equal(t, want, got, path)
		}
	}
	var want, got any
	require.NoError(t, json.Unmarshal([]byte(fileText(t, storedPath)), &want))
	require.NoError(t, json.Unmarshal([]byte(summary), &got))
	compare(storedPath, want, got)
}

// logLikelihoodFrom adds up the rows of a table from the given one on.
func logLikelihoodFrom(t *testing.T, path string, first int) (sum float64) {
	var increments []float64
	if text := fileText(t, path); filepath.Ext(path) == ".csv" {
		increments = columnOf(t, text, "loglik")
	} else {
		for line := range strings.Lines(text) {
			increments = append(increments, numberAt(t, line, "loglik"))
		}
	}
	for _, increment := range increments[first:] {
		sum += increment
	}
	return sum
}

// assertLikeFreshRuns checks that got could be one more of the values that fresh gives.
func assertLikeFreshRuns(t *testing.T, got float64, fresh func(seed uint64) float64) {
	t.Helper()
	values := make([]float64, 20)
	for i := range values {
		values[i] = fresh(uint64(100 + i))
	}
	mean, sd := stat.MeanStdDev(values, nil)
	testkit.WithinSE(t, mean, got, sd*math.Sqrt(1+1/float64(len(values))), "log-likelihood of the new rows")
}

func TestStoredCheckpointsGoOn(t *testing.T) {
	enterStored(t)
	for name, c := range map[string]struct{ flags, table string }{
		"cv":       {"cv --check", "cv-out.csv"},
		"sv":       {"sv.kish", "sv-out.jsonl"},
		"sir":      {"sir", "sir-out.csv"},
		"bearings": {"bearings", "bearings-out.csv"},
		"level":    {"local-level --gate 5", "level-out.csv"}, // with defaults from the data
		"gps":      {"cv", "gps-out.csv"},
	} {
		t.Run(name, func(t *testing.T) {
			goOn := func() string {
				return commandLine(t, "filter %s %s.csv -n 200 --checkpoint %[2]s.ckpt --out %s --json", c.flags, name, c.table)
			}
			stored, before := fileText(t, c.table), goOn()
			assertStillSays(t, "expected/"+name+".json", before)
			assert.Equal(t, stored, fileText(t, c.table))

			all := fileText(t, name+"-all.csv")
			writeText(t, name+".csv", all)
			after, table := goOn(), fileText(t, c.table)
			require.True(t, strings.HasPrefix(table, stored), "the stored rows have changed")
			rows := int(numberAt(t, before, "steps"))
			assert.Equal(t, strings.Count(all, "\n")-1-rows, strings.Count(table[len(stored):], "\n"), "new rows")
			assert.InEpsilon(t, logLikelihoodFrom(t, c.table, 0), numberAt(t, after, "loglik"), 1e-12)

			var first struct {
				Parameters map[string]struct{ Value float64 }
				Proposal   string
			}
			require.NoError(t, json.Unmarshal([]byte(before), &first))
			for parameter, p := range first.Parameters {
				assert.Equal(t, p.Value, numberAt(t, after, "parameters."+parameter+".value"), parameter)
				c.flags += fmt.Sprintf(" -p %s=%v", parameter, p.Value)
			}
			assertLikeFreshRuns(t, logLikelihoodFrom(t, c.table, rows), func(seed uint64) float64 {
				commandLine(t, "filter %s %s.csv -n 200 --seed %d --proposal %s --out fresh.csv", c.flags, name, seed, first.Proposal)
				return logLikelihoodFrom(t, "fresh.csv", rows)
			})
		})
	}
}

func TestStoredRunFoldersGoOn(t *testing.T) {
	enterStored(t)
	for run, c := range map[string]struct {
		done  []int
		flags string
	}{
		"run-finished":         {[]int{200, 200}, "sv.kish sv-all.csv -n 50 --iterations 100 --warmup 100"},
		"run-if2":              {[]int{26, 26}, "sv sv-all.csv --method if2 -n 100 --iterations 10"},
		"run-killed-pmmh":      {[]int{400, 132}, "sv sv-all.csv --method pmmh -n 3000 --iterations 300 --warmup 100"},
		"run-killed-pgibbs":    {[]int{400, 2}, "sv sv-all.csv --method pgibbs -n 1000 --iterations 300 --warmup 100"},
		"run-killed-smc2":      {[]int{461, 277}, "sv sv-all.csv --method smc2 -n 200 --iterations 300"},
		"run-killed-cv-pgibbs": {[]int{300, 134}, "cv cv-all.csv --method pgibbs -n 200 --iterations 200 --warmup 100"},
		"run-killed-cv-smc2":   {[]int{441, 356}, "cv cv-all.csv --method smc2 -n 300 --iterations 50"},
		"run-killed-sir-pmmh":  {[]int{300, 133}, "sir sir-all.csv --method pmmh -n 300 --iterations 200 --warmup 100"},
		"run-killed-sir-smc2":  {[]int{415, 182}, "sir sir-all.csv --method smc2 -n 60 --iterations 50"},
	} {
		t.Run(run, func(t *testing.T) {
			killed := strings.Contains(run, "killed")
			units := unitsOf(t, run)
			require.Len(t, units, 2)
			for i, unit := range units {
				assert.Equal(t, c.done[i], unit.Done)
				assert.Equal(t, i == 0 || !killed, unit.State == "finished")
			}
			firstUnit := filepath.Join(run, "units", "1", "checkpoint")
			finished, stored := fileText(t, firstUnit), fileText(t, "expected/"+run+".csv")
			assertStillSays(t, "expected/"+run+".json", commandLine(t, "merge %s --partial --json --out draws.csv", run))
			assert.Equal(t, stored, fileText(t, "draws.csv"))

			summary := commandLine(t, "fit %s --chains 2 --dir %s --json --out draws.csv", c.flags, run)
			assert.True(t, finished == fileText(t, firstUnit), "a finished unit has changed")
			draws := fileText(t, "draws.csv")
			if !killed {
				assertStillSays(t, filepath.Join("expected", run+".json"), summary)
				assert.Equal(t, stored, draws)
				return
			}
			require.True(t, strings.HasPrefix(draws, stored), "the stored draws have changed")
			require.Equal(t, 2*int(numberAt(t, summary, "iterations")), strings.Count(draws, "\n")-1)
			// However slowly a chain mixes, its mean is no further out than one draw from the
			// posterior. The chains are too short to show its spread, which SMC²'s draws do.
			model, _, _ := strings.Cut(c.flags, " ")
			posterior := fileText(t, "expected/"+map[string]string{"sv": "run-killed-smc2", "cv": "run-killed-cv-smc2", "sir": "run-killed-sir-smc2"}[model]+".csv")
			header, _, _ := strings.Cut(stored, "\n")
			for _, name := range strings.Split(header, ",")[2:] {
				mean, sd := stat.MeanStdDev(columnOf(t, posterior, name), nil)
				added := columnOf(t, draws, name)[len(columnOf(t, stored, name)):]
				testkit.WithinSE(t, mean, stat.Mean(added, nil), sd, "mean of the new draws of "+name)
			}
		})
	}
}

func TestAStoredUnitGoesOnAlone(t *testing.T) {
	enterStored(t)
	commandLine(t, "unit run-killed-smc2 2")
	draws := commandLine(t, "merge run-killed-smc2 --out -")
	assert.True(t, strings.HasPrefix(draws, fileText(t, "expected/run-killed-smc2.csv")), "the stored draws have changed")
	assert.Equal(t, slices.Repeat([]float64{2}, 300), columnOf(t, draws, "chain")[300:])
}

func TestStoredFitsGiveTheirParameters(t *testing.T) {
	enterStored(t)
	for file, key := range map[string]string{"fit-pmmh.json": "mean", "fit-if2.json": "estimate"} {
		summary := commandLine(t, "filter sv sv-all.csv -n 10 --params %s --json", file)
		for _, name := range []string{"mu", "rho", "sigma"} {
			assert.Equal(t, numberAt(t, fileText(t, file), "params."+name+"."+key), numberAt(t, summary, "parameters."+name+".value"), file)
		}
	}
}

// The model and the rows are those of lib/main.go.txt.
func TestAStoredFilterGoesOn(t *testing.T) {
	type state struct{ Level, Slope float64 }
	newFilter := func(seed uint64) *smc.Filter[state, float64] {
		f, err := smc.New(smc.Funcs[state, float64]{
			InitFunc: func(r *random.Stream, _ float64) state { return state{r.Normal(), 0.1 * r.Normal()} },
			TransitionFunc: func(r *random.Stream, _ float64, x state) state {
				return state{x.Level + x.Slope + 0.2*r.Normal(), x.Slope + 0.05*r.Normal()}
			},
			LogLikelihoodFunc: func(y float64, x state) float64 { return -0.5*(y-x.Level)*(y-x.Level) - 0.5*math.Log(2*math.Pi) },
		}, 300, smc.WithSeed(seed))
		require.NoError(t, err)
		return f
	}
	twentyRows := func(f *smc.Filter[state, float64], first int) (logLikelihood float64) {
		before := f.LogLikelihood()
		for i := first; i < first+20; i++ {
			_, err := f.Step(float64(i)/4 + float64(i*7%5) - 2)
			require.NoError(t, err)
		}
		return f.LogLikelihood() - before
	}
	restored := newFilter(7)
	require.NoError(t, restored.Restore(strings.NewReader(fileText(t, "testdata/stored/lib/filter.saved"))))
	assert.Equal(t, -42.903564566375906, restored.LogLikelihood())
	assert.InEpsilon(t, 245.46997578026355, restored.ESS(), 1e-12)
	assert.InEpsilon(t, 4.974208290146916, restored.Summarize(nil)[0].Mean, 1e-12)
	assertLikeFreshRuns(t, twentyRows(restored, 20), func(seed uint64) float64 {
		f := newFilter(seed)
		twentyRows(f, 0)
		return twentyRows(f, 20)
	})
}
