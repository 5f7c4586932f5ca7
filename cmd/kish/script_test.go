package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"kish": main})
}

// The exit statuses.
const statusDone, statusFailed, statusUsage = 0, 1, 2

// runKish runs the command in this process.
func runKish(t testing.TB, stdin string, args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	status = ui.Run(t.Context(), commands, args, strings.NewReader(stdin), &out, &errs)
	return out.String(), errs.String(), status
}

func TestScripts(t *testing.T) {
	data := filepath.Dir(testkit.Path(t, "nile.csv"))
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("DATA", data)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": scriptStatus, "near": scriptNear},
	})
}

// scriptStatus is "status N PROGRAM ARGS…", which wants the exit status N.
func scriptStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// scriptNear is "near FILE KEY.KEY… WANT TOLERANCE", which checks a number in a JSON file.
func scriptNear(ts *testscript.TestScript, _ bool, args []string) {
	got, err := jsonNumber(ts.ReadFile(args[0]), args[1])
	ts.Check(err)
	want, err := strconv.ParseFloat(args[2], 64)
	ts.Check(err)
	tolerance, err := strconv.ParseFloat(args[3], 64)
	ts.Check(err)
	if !(math.Abs(got-want) <= tolerance) {
		ts.Fatalf("%s = %v, want %v ± %v", args[1], got, want, tolerance)
	}
}

// jsonNumber follows a path such as "forecast.0.obs.y.mean".
func jsonNumber(text, path string) (float64, error) {
	var node any
	if err := json.Unmarshal([]byte(text), &node); err != nil {
		return 0, err
	}
	for key := range strings.SplitSeq(path, ".") {
		list, _ := node.([]any)
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			node = list[i]
		} else {
			members, _ := node.(ui.Object)
			node = members[key]
		}
	}
	if v, ok := node.(float64); ok {
		return v, nil
	}
	return 0, errors.New("no number at " + path)
}
