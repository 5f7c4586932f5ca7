package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Job identifies a submitted job or array.
type Job struct {
	ID      string `json:"id"`
	Cluster string `json:"cluster,omitempty"` // only if it was sent to a named cluster
}

// Check reports whether this machine has sbatch.
func Check() error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("sbatch is not on the PATH; run this on a login node of a Slurm cluster, or leave out --slurm")
	}
	return nil
}

// Wrappers that sites put round sbatch may print more, so the answer is a line of its own.
var answer = regexp.MustCompile(`(?m)^(\d+)(?:;(\S+))?\s*$`)

// Submit hands a script to sbatch.
func Submit(ctx context.Context, script Script) (Job, error) {
	text, err := script.Text()
	if err != nil {
		return Job{}, err
	}
	// A variable such as SBATCH_PARTITION overrides the script, and an argument overrides both.
	args := []string{"--parsable"}
	for _, option := range script.allOptions() {
		args = append(args, option.argument())
	}
	// Killing sbatch halfway could leave a job whose number nobody knows.
	out, err := run(context.WithoutCancel(ctx), text, "sbatch", args...)
	if err != nil {
		return Job{}, fmt.Errorf("sbatch refused the job: %w", err)
	}
	matches := answer.FindAllStringSubmatch(out, -1)
	if matches == nil {
		return Job{}, fmt.Errorf("sbatch answered %q and not a job number; look at squeue before trying again", strings.TrimSpace(out))
	}
	last := matches[len(matches)-1]
	return Job{ID: last[1], Cluster: last[2]}, nil
}

// DefaultMaxIndex is the largest array index that Slurm takes unless configured otherwise.
const DefaultMaxIndex = 1000

var (
	maxArraySize  = regexp.MustCompile(`MaxArraySize\s*=\s*(\d+)`)
	maxArrayTasks = regexp.MustCompile(`max_array_tasks=(\d+)`)
)

// MaxIndex returns the largest n for which the cluster takes the array 1-n. If it cannot
// be learnt it is [DefaultMaxIndex], and sbatch has the last word.
func MaxIndex(ctx context.Context) int {
	config, _ := run(ctx, "", "scontrol", "show", "config")
	return maxIndexIn(config)
}

func maxIndexIn(config string) int {
	limit := DefaultMaxIndex
	if match := maxArraySize.FindStringSubmatch(config); match != nil {
		size, _ := strconv.Atoi(match[1])
		limit = size - 1
	}
	if match := maxArrayTasks.FindStringSubmatch(config); match != nil {
		tasks, _ := strconv.Atoi(match[1])
		limit = min(limit, tasks)
	}
	return max(limit, 1)
}

// Entry is a job, or a task of an array, that has not ended.
type Entry struct {
	Job    Job
	Task   int    // 0 unless the job is an array
	State  string // as squeue has it: PENDING, RUNNING, COMPLETING…
	Reason string // why it is pending
}

// Queue returns what is left in the queue of the given jobs, whose working folder is dir. A job
// that Slurm has forgotten has ended. So has one whose number now works elsewhere: numbers are
// used again, and a copy of a folder knows those of the original.
func Queue(ctx context.Context, dir string, jobs []Job) ([]Entry, error) {
	ids := map[string][]string{}
	for _, job := range jobs {
		ids[job.Cluster] = append(ids[job.Cluster], job.ID)
	}
	var entries []Entry
	for cluster, list := range ids {
		args := []string{"--noheader", "--array", "--all", "--format=%F|%K|%T|%r|%Z", "--jobs=" + strings.Join(list, ",")}
		if cluster != "" {
			args = append(args, "--clusters="+cluster)
		}
		out, err := run(ctx, "", "squeue", args...)
		if err != nil && !strings.Contains(err.Error(), "Invalid job id") {
			return nil, fmt.Errorf("squeue failed: %w", err)
		}
		for line := range strings.Lines(out) {
			fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "|", 5)
			if len(fields) == 5 && slices.Contains(list, fields[0]) && !slices.Contains(ended, fields[2]) && isSameFolder(dir, fields[4]) {
				task, _ := strconv.Atoi(fields[1]) // N/A outside an array
				entries = append(entries, Entry{Job{fields[0], cluster}, task, fields[2], fields[3]})
			}
		}
	}
	return entries, nil
}

func isSameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// ended are the states that a job does not leave by itself.
var ended = []string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}

// Wait returns once the jobs have left the queue, which says nothing of their success.
// It calls tick at each look. The looks grow rarer, as the manual asks clients to spare
// the controller, and a controller that is away for a while is waited for.
func Wait(ctx context.Context, dir string, jobs []Job, tick func()) error {
	const patience = 15 * time.Minute
	start, answered := time.Now(), time.Now()
	for {
		entries, err := Queue(ctx, dir, jobs)
		switch {
		case err == nil && len(entries) == 0:
			return nil
		case err == nil:
			answered = time.Now()
		case time.Since(answered) > patience || errors.Is(err, exec.ErrNotFound):
			return err
		}
		tick()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Second+time.Since(start)/20, time.Minute)):
		}
	}
}

// CPUs returns how many CPUs Slurm gave this process's job on this node, or 0 outside a job.
func CPUs() int {
	for _, name := range []string{"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"} {
		if n, err := strconv.Atoi(os.Getenv(name)); err == nil && n > 0 {
			return n
		}
	}
	return 0
}

// run returns a Slurm command's output, or its complaint as the error.
func run(ctx context.Context, input, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdin = strings.NewReader(input)
	cmd.Env = slices.DeleteFunc(os.Environ(), interferes)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return string(out), err
}

// interferes tells whether a variable would make sbatch wait or turn a job into an array, hide
// jobs from squeue, or pass the CPU count of a job that we run in on to the new one.
func interferes(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return strings.HasPrefix(name, "SQUEUE_") || slices.Contains([]string{"SBATCH_ARRAY_INX", "SBATCH_WAIT", "SLURM_CPUS_PER_TASK"}, name)
}
