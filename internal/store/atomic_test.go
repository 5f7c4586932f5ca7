package store_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/store"
)

func ExampleWrite() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "result.txt")

	_ = store.WriteFile(path, []byte("old"))
	err := store.Write(path, func(w io.Writer) error {
		fmt.Fprint(w, "half of the n")
		return errors.New("interrupted")
	})
	kept, _ := os.ReadFile(path)
	left, _ := os.ReadDir(dir)
	fmt.Println(err, string(kept), len(left))
	// Output: interrupted old 1
}

func TestKeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and permission bits")
	}
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	require.NoError(t, os.WriteFile(file, []byte("old"), 0o600))
	require.NoError(t, os.Symlink(file, link))
	require.NoError(t, store.WriteFile(link, []byte("new")))

	got, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, "new", string(got))
	info, err := os.Stat(file)
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode().Perm())
}

func TestCheck(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, store.Check(filepath.Join(dir, "new.csv")))
	require.ErrorContains(t, store.Check(dir), "it is a folder")
	missing := filepath.Join(dir, "missing", "new.csv")
	err := store.Check(missing)
	require.ErrorIs(t, err, os.ErrNotExist)
	require.ErrorContains(t, err, missing)
	left, _ := os.ReadDir(dir)
	require.Empty(t, left)
}

func TestFailedCommitLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "taken")
	f, err := store.Create(path)
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(path, 0o700))
	require.ErrorContains(t, f.Commit(), "cannot write "+path)
	left, _ := os.ReadDir(dir)
	require.Len(t, left, 1)
}

func TestSweepRemovesOnlyThatFilesLeftovers(t *testing.T) {
	dir := t.TempDir()
	killed, err := store.Create(filepath.Join(dir, "a"))
	require.NoError(t, err)
	defer killed.Discard()
	other, err := store.Create(filepath.Join(dir, "b"))
	require.NoError(t, err)
	store.Sweep(filepath.Join(dir, "a"))
	require.NoError(t, other.Commit())
	left, _ := os.ReadDir(dir)
	require.Len(t, left, 1)
}
