package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
)

// conversation is a run of the command between two pipes.
type conversation struct {
	in        *io.PipeWriter
	out       *io.PipeReader
	lines     *bufio.Scanner
	stderr    strings.Builder // whole once status has delivered
	interrupt func()
	status    chan int
}

func converse(t *testing.T, args ...string) *conversation {
	ctx, cancel := context.WithCancel(t.Context())
	stdin, in := io.Pipe()
	out, stdout := io.Pipe()
	c := &conversation{in: in, out: out, lines: bufio.NewScanner(out), interrupt: cancel, status: make(chan int, 1)}
	go func() {
		c.status <- ui.Run(ctx, commands, args, stdin, stdout, &c.stderr)
		stdout.Close()
	}()
	t.Cleanup(func() { in.Close() })
	return c
}

// ask sends text, and waits for so many lines. It returns the last.
func (c *conversation) ask(t *testing.T, text string, lines int) string {
	_, err := io.WriteString(c.in, text)
	require.NoError(t, err)
	for range lines {
		require.True(t, c.lines.Scan())
	}
	return c.lines.Text()
}

func TestEachRowIsAnsweredAsItArrives(t *testing.T) {
	c := converse(t, "filter", "cv", "-", "-o", "-", "-n", "50", "--format", "jsonl")
	assert.Contains(t, c.ask(t, "t;x;y\r\n0;1;1\r\n", 1), `{"t":0,"ess":`)
	assert.Contains(t, c.ask(t, "1;1,5;\r\n2;", 1), `{"t":1,"ess":`)
	assert.Contains(t, c.ask(t, "2;2\r\n", 1), `{"t":2,"ess":`)
	c.interrupt()
	assert.Zero(t, <-c.status)
	assert.Contains(t, c.stderr.String(), "standard input, 3 rows")
}

func TestTheFirstRowSettlesAStream(t *testing.T) {
	args := []string{"filter", "sv", "-", "-o", "-", "-n", "10"}
	assert.Equal(t, succeed(t, "day,r\n1,2\n", args...), succeed(t, "day,r,\n1,2,\n", args...))
	for text, want := range map[string]string{
		"day,a,b\n1,2,\n2,2,3\n":             "could be y: a, b; choose one with --column",
		`{"t":0}` + "\n" + `{"t":1,"y":1}`:   "no key for y, which sv needs; its keys are t; write null",
		"date,y\n03/04/2020,1\n13/04/2020,1": "give --date-order",
	} {
		_, stderr, status := runKish(t, text, args...)
		assert.Equal(t, statusFailed, status, text)
		assert.Contains(t, stderr, want)
	}
}

func TestAClosedPipeEndsAStreamQuietly(t *testing.T) {
	c := converse(t, "filter", "sv", "-", "-o", "-", "-n", "50")
	assert.Regexp(t, `^7,`, c.ask(t, `{"t":7,"y":1}`+"\n", 2))
	c.out.Close()
	c.ask(t, `{"t":8,"y":1}`+"\n", 0)
	assert.Zero(t, <-c.status)
	assert.Empty(t, c.stderr.String())
}

func TestSkippedRowsAreMissingRows(t *testing.T) {
	args := []string{"filter", "sv", "-", "-o", "-", "-n", "50"}
	want := succeed(t, "t,y\n1,1\n2,\n3,\n4,\n5,1\n", args...)
	const spoilt = "t,y\n1,1\n2,1e200\n3,oops\n4,1,1\n5,1\n"

	got, stderr, status := runKish(t, spoilt, append(args, "--on-error", "skip")...)
	assert.Zero(t, status)
	assert.Equal(t, want, got)
	assert.Regexp(t, `(?s)line 3.*no particle can explain.*line 4, column y.*Skipped +3 rows.*and 1 more like it`, stderr)

	got, stderr, status = runKish(t, spoilt, args...)
	assert.Equal(t, statusFailed, status)
	assert.Equal(t, strings.Join(strings.SplitAfter(want, "\n")[:2], ""), got)
	assert.Contains(t, stderr, "line 3")
}

func liveHeap() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// streamsInFlatMemory compares the live heap after ten thousand rows with that at the end. It looks
// while the command waits for input, since what is allocated during a collection counts as live.
// The times are uneven and some rows are spoilt, to fill whatever counts those.
func streamsInFlatMemory(t *testing.T, rows int) {
	var early, late float64
	text, i := bytes.NewBufferString("t,y\n"), 0
	stdin := readerFunc(func(p []byte) (int, error) {
		if text.Len() == 0 && i == 10_000 {
			early = liveHeap()
		} else if text.Len() == 0 && i == rows {
			late = liveHeap()
		}
		for end := min(i+100, rows); i < end && (text.Len() == 0 || i%100 > 0); i++ {
			fmt.Fprintf(text, "%d.%06d,%s\n", i, i*i%999_983, []string{"1", "0.5", "", "2", "oops"}[i%5])
		}
		return text.Read(p)
	})
	var stderr strings.Builder
	args := strings.Fields("filter local-level - -o - -n 100 --on-error skip --interval none -p x0=0 -p x0_sd=1 -p level_sd=1 -p obs_sd=1")
	require.Zero(t, ui.Run(t.Context(), commands, args, stdin, io.Discard, &stderr))
	assert.Contains(t, stderr.String(), words.Plural(rows, "row"))
	t.Logf("live heap: %.0f bytes after 10,000 rows, and %.0f after %d", early, late, rows)
	const bounded = 300e3 // the counts of the gaps between rows, at their fullest
	require.Positive(t, min(early, late))
	assert.Less(t, late-early, bounded)
}

func TestAStreamTakesFlatMemory(t *testing.T) { streamsInFlatMemory(t, 60_000) }
