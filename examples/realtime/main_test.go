package main

import (
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
)

func TestTheReaderRunsBesideTheLoop(t *testing.T) {
	always, reads, done := make(chan time.Time), make(chan time.Time), make(chan struct{})
	close(always)
	var latest atomic.Pointer[update]
	var printed strings.Builder
	var o outcome
	var err error
	var group sync.WaitGroup
	finished := make(chan struct{})
	group.Go(func() { watch(&printed, reads, done, &latest) })
	group.Go(func() {
		defer close(finished)
		o, err = loop(always, 300, 2000, &latest)
	})
	for running := true; running; {
		select {
		case <-finished:
			running = false
		default:
		}
		reads <- time.Time{}
	}
	close(done)
	group.Wait()

	require.NoError(t, err)
	assert.Contains(t, printed.String(), "step 299")
	assert.Len(t, o.stepTimes, 300)
	assert.Less(t, o.rmse, o.sensorRMSE/2)
}

func TestTheSensorsErrorIsPrinted(t *testing.T) {
	text, err := testkit.Output(main, "-for", "400ms", "-n", "100")
	require.NoError(t, err)
	require.Equal(t, 20.0, testkit.Number(t, text, "step time over"))
	// A squared distance has an sd as large as its mean.
	want := math.Sqrt2 * model.ObsSD
	testkit.WithinSE(t, want, testkit.Number(t, text, "the sensor's"), want/2/math.Sqrt(20), "RMSE")
}

func TestPercentile(t *testing.T) {
	var times []time.Duration
	for i := range 250 {
		times = append(times, time.Duration(250-i)*time.Millisecond)
	}
	assert.Equal(t, 248*time.Millisecond, percentile(times, 99))
	assert.Equal(t, time.Second, percentile([]time.Duration{time.Second}, 50))
}
