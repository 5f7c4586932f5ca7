package store_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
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

func TestWritingSweepsWhatKilledRunsLeft(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows sweeps only after a minute")
	}
	dir, elsewhere := t.TempDir(), t.TempDir()
	live, err := store.Create(filepath.Join(dir, "live"))
	require.NoError(t, err)
	entries, _ := os.ReadDir(dir)
	own := entries[0].Name()
	const otherHost = ".kish-00000000-00000000-"
	stays := map[string]bool{
		own[:len(otherHost)] + "AAAAAAAAAAAA.tmp": false, // of this host, and another target
		otherHost + "AAAAAAAAAAAA.tmp":            true,
		otherHost + "OLDOLDOLDOLD.tmp":            false,
		".kish-00000000-OLDOLDOLDOLD.tmp":         false,
		".kish-notes-OLD.tmp":                     true,
	}
	for name := range stays {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		if then := time.Now().Add(-48 * time.Hour); strings.Contains(name, "OLD") {
			require.NoError(t, os.Chtimes(filepath.Join(dir, name), then, then))
		}
	}
	require.NoError(t, store.Check(filepath.Join(elsewhere, "a"))) // One folder is not swept twice running.
	require.NoError(t, store.WriteFile(filepath.Join(dir, "new"), nil))
	for name, want := range stays {
		_, err := os.Stat(filepath.Join(dir, name))
		require.Equal(t, want, err == nil, name)
	}
	require.NoError(t, live.Commit())
}

func TestALinkToAFileThatIsYetToComeIsFollowed(t *testing.T) {
	folder := t.TempDir()
	link := filepath.Join(folder, "latest")
	if os.Symlink("today", link) != nil {
		t.Skip("no symbolic links here")
	}
	require.NoError(t, store.WriteFile(link, []byte("new")))
	content, err := os.ReadFile(filepath.Join(folder, "today"))
	require.NoError(t, err)
	assert.Equal(t, "new", string(content))
}

func TestTheFileOfStandardOutputIsAddedTo(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	defer func(old *os.File) { os.Stdout = old }(os.Stdout)
	os.Stdout = log
	_, _ = log.WriteString("before ")
	require.NoError(t, store.Check(log.Name()))
	require.NoError(t, store.WriteFile(log.Name(), []byte("table")))
	_, _ = log.WriteString(" after")
	content, err := os.ReadFile(log.Name())
	require.NoError(t, err)
	assert.Equal(t, "before table after", string(content))
}
