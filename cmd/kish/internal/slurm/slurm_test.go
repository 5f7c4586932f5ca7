package slurm

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOptionsAreReadAsPeopleTypeThem(t *testing.T) {
	options, err := ParseOptions([]string{
		"--time=1:00", "mem=2G", "--account lab", " -p long -c4  --exclusive ", "--comment=a b - c", "--nice=-5",
	})
	require.NoError(t, err)
	assert.Equal(t, []Option{
		{"--time", "1:00"}, {"--mem", "2G"}, {"--account", "lab"}, {"-p", "long"}, {"-c", "4"},
		{"--exclusive", ""}, {"--comment", "a b - c"}, {"--nice", "-5"},
	}, options)

	for text, want := range map[string][]Option{
		`job-name=x time=5`:                    {{"--job-name", "x"}, {"--time", "5"}},
		`-J x time 5 exclusive mem=1G`:         {{"-J", "x"}, {"--time", "5"}, {"--exclusive", ""}, {"--mem", "1G"}},
		`comment=two words time=5`:             {{"--comment", "two words"}, {"--time", "5"}},
		`--job-name="a -b time=1" -C 'x&y'`:    {{"--job-name", "a -b time=1"}, {"-C", "x&y"}},
		`"comment=it's $1" --export a=1 --x11`: {{"--comment", "it's $1"}, {"--export", "a=1"}, {"--x11", ""}},
	} {
		options, err := ParseOptions([]string{text})
		assert.NoError(t, err, text)
		assert.Equal(t, want, options, text)
	}

	for text, want := range map[string]string{
		"job-name=my fit": "in quotes", "comment=it's": "left open", "time=": "not an option", "-p": "not an option",
		"--dep=afterok:1": "--dependency is kish's", "array=%4": "--throttle",
		"--array=1-3": "kish's to set", "-p a -W": "kish's to set", "": "not an option",
		"--comment=a\necho b": "not an option", "2:00": "not an option",
	} {
		_, err := ParseOptions([]string{text})
		assert.ErrorContains(t, err, want, text)
	}
}

func TestALineBreakCannotEnterADirective(t *testing.T) {
	_, err := Script{Name: "kish", Dir: "/a\necho b", Log: "/log"}.Text()
	assert.ErrorContains(t, err, "control character")
}

func needsShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
}

func TestTheShellGetsWordsAndItemsUnchanged(t *testing.T) {
	needsShell(t)
	const word = "a 'b' \"c\" $HOME `pwd` \\ ; * %j"
	text, err := Script{Dir: "/", Command: []string{"printf", "%s|", word}, Items: []int{2, 3, 8}, MaxIndex: 3}.Text()
	require.NoError(t, err)
	assert.Contains(t, text, "#SBATCH --array=2-3\n")
	sh := exec.Command("sh", "-c", text)
	sh.Env = append(os.Environ(), "SLURM_ARRAY_TASK_ID=2")
	out, err := sh.Output()
	require.NoError(t, err)
	assert.Equal(t, word+"|2|5|8|", string(out))
}

func TestArrayLimits(t *testing.T) {
	assert.Equal(t, 1000, maxIndexIn(""))
	assert.Equal(t, 100, maxIndexIn("MaxArraySize   = 101\n"))
	assert.Equal(t, 50, maxIndexIn("MaxArraySize = 100001\nSchedulerParameters = defer,max_array_tasks=50\n"))
}

// standIn leaves one command on the PATH.
func standIn(t *testing.T, name, body string) {
	needsShell(t)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body), 0o755))
	t.Setenv("PATH", dir)
}

func TestAnswersOfSbatch(t *testing.T) {
	t.Setenv("SBATCH_ARRAY_INX", "7")
	standIn(t, "sbatch", `echo "You have 12 hours left"; echo "41$SBATCH_ARRAY_INX;north"`)
	job, err := Submit(t.Context(), Script{})
	require.NoError(t, err)
	assert.Equal(t, Job{"41", "north"}, job)

	standIn(t, "sbatch", "echo welcome")
	_, err = Submit(t.Context(), Script{})
	assert.ErrorContains(t, err, "not a job number")
}

func TestAnswersOfSqueue(t *testing.T) {
	jobs := []Job{{ID: "41"}, {ID: "42"}, {ID: "43"}, {ID: "44"}}
	needsShell(t)
	dir := filepath.Join(t.TempDir(), "a|b c")
	require.NoError(t, os.Mkdir(dir, 0o777))
	t.Setenv("RUN", dir)
	standIn(t, "squeue", `printf '%s\n' 'CLUSTER: north' "41|2|RUNNING|None|$RUN" "41|3|FAILED|NonZeroExitCode|$RUN" \
		"42|N/A|PENDING|Nodes are down|$RUN/." "43|N/A|RUNNING|None|$RUN/.." "44|1|RUNNING|None|/absent"`)
	entries, err := Queue(t.Context(), dir, jobs)
	require.NoError(t, err)
	assert.Equal(t, []Entry{{jobs[0], 2, "RUNNING", "None"}, {jobs[1], 0, "PENDING", "Nodes are down"}}, entries, "the last two numbers are now those of other jobs")

	standIn(t, "squeue", "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1")
	assert.NoError(t, Wait(t.Context(), dir, jobs, func() {}))

	standIn(t, "squeue", "echo 'Unable to contact slurm controller' >&2; exit 1")
	_, err = Queue(t.Context(), dir, jobs)
	assert.ErrorContains(t, err, "Unable to contact")
}

func TestCPUs(t *testing.T) {
	t.Setenv("SLURM_CPUS_PER_TASK", "")
	t.Setenv("SLURM_CPUS_ON_NODE", "")
	assert.Equal(t, 0, CPUs())
	t.Setenv("SLURM_CPUS_ON_NODE", "8")
	assert.Equal(t, 8, CPUs())
	t.Setenv("SLURM_CPUS_PER_TASK", "3")
	assert.Equal(t, 3, CPUs())
}
