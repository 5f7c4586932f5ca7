//go:build slurm

package slurm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests submit jobs: run them with `.ci/slurm with go test -tags slurm -run OnSlurm ./...`.

func TestOnSlurmOddPathsStayText(t *testing.T) {
	require.NotEmpty(t, os.Getenv("SLURM_CONF"), "start the cluster with .ci/slurm")
	require.Equal(t, 10, MaxIndex(t.Context()), "not the cluster of .ci/slurm")
	t.Run("submitted", func(t *testing.T) {
		t.Setenv("SBATCH_OUTPUT", os.DevNull)
		t.Setenv("SBATCH_JOB_NAME", "from a profile")
		oddPathsStayText(t, func(s Script) (Job, error) { return Submit(t.Context(), s) })
	})
	t.Run("the script alone", func(t *testing.T) {
		oddPathsStayText(t, func(s Script) (Job, error) {
			text, err := s.Text()
			require.NoError(t, err)
			id, err := run(t.Context(), text, "sbatch", "--parsable")
			return Job{ID: strings.TrimSpace(id)}, err
		})
	})
}

func oddPathsStayText(t *testing.T, submit func(Script) (Job, error)) {
	logs := map[string]string{ // folder: the log of task 2
		`a b %j %% 'c' "d" $HOME #e;`: "task-2.log",
		"HetJob-packjob":              "task-2.log",
		`back\slash %j`:               "task.log",
	}
	root := t.TempDir()
	jobs := map[string]Job{}
	for name := range logs {
		dir := filepath.Join(root, name)
		require.NoError(t, os.Mkdir(dir, 0o777))
		job, err := submit(Script{
			Name: name, Dir: dir, Log: filepath.Join(dir, "task"), Items: []int{2, 12}, MaxIndex: 10,
			Command: []string{"sh", "-c", `printf '%s|' "$PWD" "$SLURM_JOB_NAME" "$@"`, "sh", name},
		})
		require.NoError(t, err)
		jobs[name] = job
	}
	for name, log := range logs {
		dir := filepath.Join(root, name)
		require.NoError(t, Wait(t.Context(), dir, []Job{jobs[name]}, func() {}))
		out, err := os.ReadFile(filepath.Join(dir, log))
		if assert.NoError(t, err) {
			assert.Equal(t, dir+"|"+name+"|"+name+"|2|12|", string(out))
		}
	}
}
