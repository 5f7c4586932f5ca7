// Realtime runs a filter at 50 Hz while another goroutine reads its estimates. A filter
// belongs to one goroutine, so the loop publishes snapshots through an atomic pointer, and
// neither side ever waits for the other.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
)

const period = 20 * time.Millisecond

var model = models.CV{Q: 1, ObsSD: 0.5, VX0: 2, PosSD: 1, VelSD: 1}

// update is what the loop publishes. Nothing changes it afterwards.
type update struct {
	cloud *smc.Snapshot[models.Kinematics]
	truth models.Kinematics
}

type outcome struct {
	rmse, sensorRMSE float64
	stepTimes        []time.Duration // to filter one fix and publish the result
}

// loop filters one simulated fix at each tick.
func loop(ticks <-chan time.Time, steps, particles int, latest *atomic.Pointer[update]) (o outcome, err error) {
	sensor, err := smc.NewSimulator(model, 1)
	if err != nil {
		return o, err
	}
	filter, err := smc.New(model, particles, smc.WithBootstrap()) // A rescue could miss the deadline.
	if err != nil {
		return o, err
	}
	var state []smc.Summary
	for range steps {
		<-ticks
		truth, fix, err := sensor.Step(models.Fix{DT: period.Seconds()})
		if err != nil {
			return o, err
		}
		began := time.Now()
		if _, err := filter.Step(fix); err != nil {
			return o, err
		}
		latest.Store(&update{filter.Snapshot(), truth[0]})
		o.stepTimes = append(o.stepTimes, time.Since(began))

		state = filter.Summarize(state)
		share := 1 / math.Sqrt(float64(steps))
		o.rmse = math.Hypot(o.rmse, share*math.Hypot(state[0].Mean-truth[0].X, state[1].Mean-truth[0].Y))
		o.sensorRMSE = math.Hypot(o.sensorRMSE, share*math.Hypot(fix.X-truth[0].X, fix.Y-truth[0].Y))
	}
	return o, nil
}

// watch prints the latest estimate at each tick, until done is closed.
func watch(w io.Writer, ticks <-chan time.Time, done <-chan struct{}, latest *atomic.Pointer[update]) {
	for {
		select {
		case <-done:
			return
		case <-ticks:
			if u := latest.Load(); u != nil {
				state := u.cloud.Summarize(nil)
				fmt.Fprintf(w, "step %3d  estimate (%6.2f, %6.2f)  truth (%6.2f, %6.2f)  ESS %5.0f\n",
					u.cloud.Step, state[0].Mean, state[1].Mean, u.truth.X, u.truth.Y, u.cloud.ESS)
			}
		}
	}
}

// percentile returns the shortest time that p percent of the times do not exceed.
func percentile(times []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)*p+99)/100-1].Round(time.Microsecond)
}

func main() {
	duration := flag.Duration("for", 6*time.Second, "how long to run")
	particles := flag.Int("n", 20_000, "particles")
	flag.Parse()

	var latest atomic.Pointer[update]
	var reader sync.WaitGroup
	done := make(chan struct{})
	reader.Go(func() { watch(os.Stdout, time.Tick(time.Second), done, &latest) })
	o, err := loop(time.Tick(period), max(int(*duration/period), 1), *particles, &latest)
	close(done)
	reader.Wait()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("position RMSE %.3f m, against the sensor's %.3f m\n", o.rmse, o.sensorRMSE)
	fmt.Printf("step time over %d steps: median %v, 99th percentile %v, longest %v; the period is %v\n",
		len(o.stepTimes), percentile(o.stepTimes, 50), percentile(o.stepTimes, 99), percentile(o.stepTimes, 100), period)
}
