package rundir

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type settings struct{ Seed uint64 }

var sample = Run[settings]{settings{7}, map[string][]byte{"data": []byte("y\n1\n")}}

func newFolder(t *testing.T) Folder {
	f := Folder(filepath.Join(t.TempDir(), "new", "run"))
	unlock, err := f.Lock(t.Context())
	require.NoError(t, err)
	defer unlock()
	_, err = Read[settings](f)
	require.ErrorIs(t, err, ErrNoRun)
	require.NoError(t, Write(f, sample))
	return f
}

func TestAMovedFolderReadsTheSame(t *testing.T) {
	moved := Folder(filepath.Join(t.TempDir(), "moved"))
	require.NoError(t, os.Rename(string(newFolder(t)), string(moved)))
	run, err := Read[settings](moved)
	require.NoError(t, err)
	assert.Equal(t, sample, run)
}

func TestDamageIsNamed(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"input/data", "y\n2\n", "has changed since the run began"},
		{"run.json", `{"format": "kish run`, "is damaged"},
		{"run.json", `{"name": "other"}`, "not written by kish"},
		{"run.json", `{"format": "kish run folder", "version": 2, "settings": []}`, "version 2"},
		{"run.json", `{"format": "kish run folder", "version": 1, "inputs": {"../run.lock": ""}}`, "outside the folder"},
		{"run.json", `{"format": "kish run folder", "version": 1, "inputs": {"gone": ""}}`, "lost an input"},
	} {
		f := newFolder(t)
		require.NoError(t, os.WriteFile(f.Path(c.file), []byte(c.content), 0o666))
		_, err := Read[settings](f)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestOtherPeoplesFilesAreNotOverwritten(t *testing.T) {
	f := Folder(t.TempDir())
	require.NoError(t, os.WriteFile(f.Path(DrawsFile), []byte("mine"), 0o666))
	_, err := f.Lock(t.Context())
	assert.ErrorContains(t, err, "would overwrite its draws.csv")
}

func TestTheFolderHasOneLock(t *testing.T) {
	f := newFolder(t)
	unlock, err := f.Lock(t.Context())
	require.NoError(t, err)
	defer unlock()
	ctx, cancel := context.WithTimeout(t.Context(), 60*time.Millisecond)
	defer cancel()
	_, err = f.Lock(ctx)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestAUnitHasOneClaim(t *testing.T) {
	f := newFolder(t)
	assert.False(t, f.Busy(1))
	claim, err := f.Claim(1)
	require.NoError(t, err)
	assert.True(t, f.Busy(1))
	assert.False(t, f.Busy(2))
	_, err = f.Claim(1)
	assert.ErrorIs(t, err, ErrBusy)
	claim.Release()
	assert.False(t, f.Busy(1))

	leftover := f.Path("units", "1", ".kish-1.tmp")
	require.NoError(t, os.WriteFile(leftover, nil, 0o666))
	claim, err = f.Claim(1)
	require.NoError(t, err)
	defer claim.Release()
	assert.NoFileExists(t, leftover)
}

func TestAFailedSaveKeepsTheOldCheckpoint(t *testing.T) {
	f := newFolder(t)
	claim, err := f.Claim(1)
	require.NoError(t, err)
	defer claim.Release()
	save := func(text string, result error) error {
		return claim.Save(func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, result)
		})
	}
	require.NoError(t, save("old", nil))
	require.Error(t, save("new", io.ErrShortWrite))
	content, err := os.ReadFile(f.Checkpoint(1))
	require.NoError(t, err)
	assert.Equal(t, "old", string(content))
}

func TestVersion1JobsAreRead(t *testing.T) {
	jobs, err := Folder(filepath.Join("testdata", "jobs-v1")).Submissions()
	require.NoError(t, err)
	require.Len(t, jobs, 3)
	assert.Equal(t, []any{"1", 8, 10}, []any{jobs[0].ID, len(jobs[0].Units), jobs[0].MaxIndex})
	assert.Empty(t, jobs[1].Units)
}
