package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
)

func TestAResumedRunReplacesNoTable(t *testing.T) {
	r := newResumable(t, "sv -n 20")
	r.data = ui.Stdio
	first, second := r.table, filepath.Join(r.folder, "b.csv")
	succeed(t, "y\n1\n2\n", r.args()...)
	kept := fileText(t, first)
	succeed(t, "y\n3\n", r.args("-o", second)...)
	_, stderr, status := runKish(t, "y\n4\n", r.args()...)
	assert.Equal(t, statusFailed, status)
	assert.Contains(t, stderr, "out.csv is not the checkpoint's table")
	assert.Equal(t, kept, fileText(t, first))
	succeed(t, "y\n4\n", r.args("-o", second)...)
	assert.Equal(t, []float64{2, 3}, columnOf(t, fileText(t, second), "step"))
}

func TestABadRowLeavesTheOldTable(t *testing.T) {
	const spoilt, old = "t,y\n1,1\n2,oops\n", "a good table\n"
	for _, checkpoint := range []bool{false, true} {
		r := newResumable(t, "sv -n 20")
		writeText(t, r.data, spoilt)
		writeText(t, r.table, old)
		fail := func(want string) {
			args := r.args("--checkpoint-every=1h")
			if !checkpoint {
				args = append(r.flags, r.data, "-o", r.table)
			}
			_, stderr, status := runKish(t, spoilt, args...)
			assert.Equal(t, statusFailed, status)
			assert.Contains(t, stderr, want)
			assert.Equal(t, old, fileText(t, r.table))
		}
		fail("out.csv is left as it was")
		assert.NoFileExists(t, r.checkpoint)

		r.data = ui.Stdio // whose rows cannot be read again
		taken := writeText(t, filepath.Join(r.folder, "out.partial.csv"), old)
		fail("out.partial-2.csv")
		assert.Equal(t, old, fileText(t, taken))
		partial := filepath.Join(r.folder, "out.partial-2.csv")
		assert.Equal(t, []float64{1}, columnOf(t, fileText(t, partial), "t"))
		if checkpoint {
			succeed(t, "t,y\n2,1\n", r.args("-o", partial)...)
			assert.Equal(t, []float64{1, 2}, columnOf(t, fileText(t, partial), "t"))
		}
	}
}

func TestMergeLeavesTheOriginalsAlone(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	writeText(t, "data.csv", "t,y\n1,1\n2,-1\n")
	writeText(t, "mine.kish", succeed(t, "", "models", "sv", "--source"))
	writeText(t, "start.txt", `{"rho": 0.9}`)
	succeed(t, "", strings.Fields("fit mine.kish data.csv --params start.txt --dir run --chains 1 --warmup 5 --iterations 5 -n 10")...)
	refused := func(dir, path string) {
		before := fileText(t, path)
		_, stderr, status := runKish(t, "", "merge", dir, "-o", path)
		assert.Equal(t, statusUsage, status, path)
		assert.Contains(t, stderr, "is an input")
		assert.Equal(t, before, fileText(t, path))
	}
	refused("run", "start.txt")
	require.NoError(t, os.Rename("mine.kish", "renamed.kish"))
	refused("run", "renamed.kish")
	t.Chdir("run")
	refused(".", writeText(t, "../data.csv", "t,y\n1,1\n2,-1\n3,0\n"))
	for range 2 {
		succeed(t, "", "merge", ".", "-o", "../draws.csv")
	}
}

// Each of these would take minutes over the gap.
func TestAnInterruptBreaksOffALongGap(t *testing.T) {
	folder := t.TempDir()
	data := writeText(t, filepath.Join(folder, "gap.csv"), "t,y\n0,3\n1,3\n20000,0\n")
	model := writeText(t, filepath.Join(folder, "slow.kish"),
		"version 1\nparam a = 3 in (0, inf) ~ lognormal(1, 1)\ninit { x = 3 }\nstep { repeat ceil(4*dt) { x ~ poisson(a + x/2) } }\nobserve { y ~ normal(x, 3) }\n")
	for _, command := range []string{"filter " + model, "smooth " + model, "fit " + model, "filter sir -p gamma=1e-9 -p beta=1e-9"} {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(100*time.Millisecond, cancel)
		var stderr strings.Builder
		assert.Equal(t, statusFailed, ui.Run(ctx, commands, append(strings.Fields(command), data, "--interval=none", "-n=1e5"), nil, &stderr, &stderr))
		assert.Contains(t, stderr.String(), "kish: interrupted", command)
	}

	args := []string{"filter", model, "-", "-o", "-", "--interval=none", "--checkpoint", filepath.Join(folder, "run.ckpt"), "--checkpoint-every=1h"}
	c := converse(t, args...)
	c.ask(t, "t,y\n0,3\n1,3\n", 3)
	c.ask(t, "20000,0\n", 0)
	require.Eventually(t, func() bool { _, err := os.Stat(args[7]); return err == nil }, time.Minute, time.Millisecond)
	c.interrupt()
	assert.Equal(t, statusFailed, <-c.status)
	_, stderr, _ := runKish(t, "t,y\n2,3\n", args...)
	assert.Contains(t, stderr, "had 2 rows, and this run added 1")
}
