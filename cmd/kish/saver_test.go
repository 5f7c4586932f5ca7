package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/testkit"
)

// resumable is a command line with a checkpoint and a table, in a folder of its own.
type resumable struct {
	folder, data, checkpoint, table string
	flags                           []string
}

func newResumable(t testing.TB, modelAndFlags string) resumable {
	folder := t.TempDir()
	return resumable{
		folder, filepath.Join(folder, "data.csv"), filepath.Join(folder, "run.ckpt"), filepath.Join(folder, "out.csv"),
		strings.Fields("filter --json " + modelAndFlags),
	}
}

func (r resumable) args(more ...string) []string {
	return slices.Concat(r.flags, []string{r.data, "--checkpoint", r.checkpoint, "-o", r.table}, more)
}

// unbroken returns the summary and table of one run through text, without a checkpoint.
func (r resumable) unbroken(t testing.TB, text string) (summary, table string) {
	out := filepath.Join(t.TempDir(), "out.csv")
	summary = succeed(t, "", slices.Concat(r.flags, []string{writeText(t, r.data, text), "-o", out})...)
	return summary, fileText(t, out)
}

func withoutWarnings(summary string) string {
	before, _, _ := strings.Cut(summary, `"warnings"`) // the last key
	return before
}

func TestAGrowingFileEndsAsOneRunWould(t *testing.T) {
	track := fileText(t, testkit.Path(t, "track.csv"))
	for flags, text := range map[string]string{
		"cv -n 200":                      track,
		"cv -n 200 --proposal auxiliary": strings.ReplaceAll(track, "\n", "\r\n"),
		"bearings -n 200 --format jsonl": fileText(t, testkit.Path(t, "bearings.csv")),
		"sv -n 200 --returns":            fileText(t, testkit.Path(t, "nile-gaps.csv")),
		"sv -n 200 --on-error skip":      "y,note\n" + strings.Repeat("1,a\n,\noops,\"b\nc\"\n1e200,d\n-1,e\n", 10),
	} {
		r := newResumable(t, flags)
		summary, table := r.unbroken(t, text)
		for end := len(text) / 4; end < len(text); end += len(text)/13 + 1 { // mostly within a line
			writeText(t, r.data, text[:end])
			succeed(t, "", r.args("--workers", fmt.Sprint(1+end%3))...)
		}
		writeText(t, r.data, text)
		for range 2 { // The second run has nothing to do.
			assert.Equal(t, withoutWarnings(summary), withoutWarnings(succeed(t, "", r.args()...)), flags)
			assert.Equal(t, table, fileText(t, r.table), flags)
		}
	}
}

func TestPipesAndLaterFilesBringNewRows(t *testing.T) {
	text := fileText(t, testkit.Path(t, "track.csv"))
	lines := strings.SplitAfter(text, "\n")
	rows := func(from, to int) string { return lines[0] + strings.Join(lines[1+from:1+to], "") }
	r := newResumable(t, "cv -n 100")
	_, table := r.unbroken(t, text)
	pipe := r
	pipe.data = ui.Stdio
	succeed(t, rows(0, 20), pipe.args()...)
	succeed(t, rows(20, 40), pipe.args()...)
	for _, part := range []string{rows(40, 60), rows(40, 60), rows(40, 80), rows(0, 100)} {
		writeText(t, r.data, part)
		succeed(t, "", r.args()...)
	}
	assert.Equal(t, table, fileText(t, r.table))
}

func TestAQuietStreamIsSavedAndHoldsItsCheckpoint(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.ckpt")
	args := []string{"filter", "sv", "-", "-n", "50", "--checkpoint", path}
	c := converse(t, append(args, "-o", "-", "--checkpoint-every", "1ms")...)
	c.ask(t, "y\n1\n", 2)
	require.Eventually(t, func() bool { _, err := os.Stat(path); return err == nil }, time.Minute, time.Millisecond)

	_, stderr, status := runKish(t, "y\n1\n", args...)
	assert.Equal(t, statusFailed, status)
	assert.Contains(t, stderr, "in use by another kish")

	c.ask(t, "2\n", 1)
	c.interrupt()
	require.Zero(t, <-c.status)
	assert.Contains(t, succeed(t, "y\n1\n", args...), "had 2 rows, and this run added 1")
}

func TestACheckpointThatDoesNotFitIsLeftAlone(t *testing.T) {
	const data = "t,y,z\n1,1,0\n2,-1,0\n3,1,0\n"
	r := newResumable(t, "sv -n 20")
	writeText(t, r.data, data)
	succeed(t, "", r.args()...)
	saved, table := fileText(t, r.checkpoint), fileText(t, r.table)
	refused := func(want string, args []string) {
		t.Helper()
		before := fileText(t, r.checkpoint) + fileText(t, r.table)
		_, stderr, status := runKish(t, "", args...)
		assert.Equal(t, statusFailed, status, want)
		assert.Contains(t, stderr, want)
		assert.Equal(t, before, fileText(t, r.checkpoint)+fileText(t, r.table), want)
		writeText(t, r.data, data)
		writeText(t, r.checkpoint, saved)
		writeText(t, r.table, table)
	}
	for flag, want := range map[string]string{
		"--param=rho=0.5": "other parameters, and needs -p rho=0.96", "--particles=21": "--particles 20, and this run has 21",
		"--seed=2": "--seed 1", "--threshold=1": "--threshold 0.5", "--resampler=residual": "--resampler systematic",
		"--column=y=z": "--column y", "--time=none": "--time t", "--format=jsonl": "another format",
	} {
		refused(want, r.args(flag))
	}
	other := r
	other.flags = []string{"filter", "growth"}
	refused("another model, sv, not growth", other.args())
	for _, c := range []struct{ path, text, want string }{
		{r.data, "t,y,z\n1,1,0\n2,-2,0\n3,1,0\n4,1,0\n", "the earlier rows of"},
		{r.data, "t,y,z\n2,-1,0\n3,1,0\n4,1,0\n", "the earlier rows of"},
		{r.data, "t,y,z\n1,1,0\n", "now has only 1"},
		{r.table, "x" + table, "it has been changed"},
		{r.checkpoint, "", "it is empty"},
		{r.checkpoint, data, "not a checkpoint"},
		{r.checkpoint, saved[:len(saved)/2], "damaged"},
		{r.checkpoint, strings.Replace(saved, "0.96", "0.97", 1), "damaged or cut short"},
		{r.checkpoint, saved[:8] + "\x03" + saved[9:], "format version 3"},
	} {
		writeText(t, c.path, c.text)
		refused(c.want, r.args())
	}
}

// version1 is "kish filter local-level -n 1000" on the first 50 years of the Nile, with
// the reference's parameters. It must open in every release.
func version1(t testing.TB) (resumable, []string) {
	r := newResumable(t, "local-level -n 1000")
	writeText(t, r.checkpoint, fileText(t, "testdata/version1/run.ckpt"))
	writeText(t, r.table, fileText(t, "testdata/version1/out.csv"))
	writeText(t, r.data, fileText(t, testkit.Path(t, "nile.csv")))
	return r, r.args(paramFlags(t, "nile", localLevelParams)...)
}

func TestVersion1CheckpointGoesOn(t *testing.T) {
	r, args := version1(t)
	old := fileText(t, r.table)
	result := succeed(t, "", args...)
	table := fileText(t, r.table)
	assert.True(t, strings.HasPrefix(table, old))
	assert.Equal(t, testkit.Column(t, "nile.csv", "year"), columnOf(t, table, "year"))
	var sum float64
	for _, increment := range columnOf(t, table, "loglik") {
		sum += increment
	}
	assert.InEpsilon(t, sum, numberAt(t, result, "loglik"), 1e-12)
	testkit.WithinSE(t, testkit.Value(t, "nile", "loglik"), sum, testkit.Value(t, "nile", "loglik_sd_1e5")*math.Sqrt(1e5/1000), "loglik")
}

func TestDefaultsFromTheDataAreKept(t *testing.T) {
	nile := fileText(t, testkit.Path(t, "nile.csv"))
	r := newResumable(t, "local-level -n 20")
	writeText(t, r.data, nile[:200])
	first := succeed(t, "", r.args()...)
	writeText(t, r.data, nile)
	const key = "parameters.obs_sd.value"
	assert.Equal(t, numberAt(t, first, key), numberAt(t, succeed(t, "", r.args()...), key))
	r.data = ui.Stdio
	assert.Equal(t, numberAt(t, first, key), numberAt(t, succeed(t, "year,flow\n1971,900\n", r.args()...), key))
}

// FuzzCheckpointHeader seals each header anew, since the checksum would stop every mutation.
func FuzzCheckpointHeader(f *testing.F) {
	r := newResumable(f, "bearings -n 3")
	const data = "t,bearing,sensor_x,sensor_y,true_x\n1,1,0,0,1\n2,1,0,0,1\n"
	writeText(f, r.data, data)
	succeed(f, "", r.args()...)
	saved := fileText(f, r.checkpoint)
	var header []byte
	body, err := splitCheckpoint([]byte(saved), &header)
	require.NoError(f, err)
	filter, err := io.ReadAll(body)
	require.NoError(f, err)
	f.Add(header, false)
	f.Add(header, true)
	for _, change := range [][2]string{
		{`"inputs":[0,0]`, `"inputs":[0,0,0]`}, {`"shift":0`, `"shift":-1`}, {`"steps":2`, `"steps":-1`}, {`"sums":{`, `"sums":{"y":null,`},
	} {
		require.Contains(f, string(header), change[0])
		f.Add(bytes.Replace(header, []byte(change[0]), []byte(change[1]), 1), true)
	}
	f.Fuzz(func(t *testing.T, header []byte, pipe bool) {
		var file bytes.Buffer
		if joinCheckpoint(&file, header, func(w io.Writer) error { _, err := w.Write(filter); return err }) != nil {
			return
		}
		writeText(t, r.checkpoint, file.String())
		args := slices.Concat(r.flags, []string{"--checkpoint", r.checkpoint, "--on-error=skip", r.data})
		if pipe {
			args[len(args)-1] = ui.Stdio
		}
		if _, stderr, status := runKish(t, "t,bearing,sensor_x,sensor_y,true_x\n3,1,,0,1\n", args...); strings.Contains(stderr, "left alone") {
			require.Equal(t, statusFailed, status)
			require.Equal(t, file.String(), fileText(t, r.checkpoint))
		}
	})
}

var checkpointFormat = store.Format{Magic: "KISHCKPT", Version: 2}

// splitCheckpoint sets the header of a checkpoint, and returns its filter.
func splitCheckpoint(file []byte, header *[]byte) (io.Reader, error) {
	data, _, err := checkpointFormat.Open(bytes.NewReader(file), int64(len(file)))
	var length uint32
	err = cmp.Or(err, binary.Read(data, binary.LittleEndian, &length))
	*header = make([]byte, length)
	return data, cmp.Or(err, binary.Read(data, binary.LittleEndian, *header))
}

func joinCheckpoint(w io.Writer, header []byte, filter func(io.Writer) error) error {
	return checkpointFormat.Write(w, func(w io.Writer) error {
		_, err := w.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(header))), header...))
		return cmp.Or(err, filter(w))
	})
}
