package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFileInUseIsWaitedFor(t *testing.T) {
	held := errors.New("held")
	try := func(until time.Duration, failure error) (waited time.Duration, err error) {
		err = patiently(func(err error) bool { return err == held }, func(pause time.Duration) { waited += pause }, func() error {
			if waited < until {
				return failure
			}
			return nil
		})
		return waited, err
	}
	waited, err := try(time.Second, held)
	require.NoError(t, err)
	assert.Less(t, waited, 2*time.Second)

	waited, err = try(time.Hour, held)
	require.ErrorIs(t, (&File{path: "a"}).failed(err), ErrInUse)
	assert.Less(t, waited, 3*time.Second)

	waited, err = try(time.Hour, fs.ErrNotExist)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.Zero(t, waited)
}

// Only on Windows does the writer have to wait.
func TestAReaderDoesNotStopAWriter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint")
	require.NoError(t, WriteFile(path, []byte("old")))
	reader, err := os.Open(path)
	require.NoError(t, err)
	closed := make(chan error)
	time.AfterFunc(20*time.Millisecond, func() { closed <- reader.Close() })
	assert.NoError(t, WriteFile(path, []byte("new")))
	require.NoError(t, <-closed)
	content, err := ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "new", string(content))
}
