package track_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
	"github.com/kish-smc/kish/track"
)

func Example() {
	in, err := table.Open("testdata/gate.csv", table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer in.Close()
	drive, err := track.Open(in, series.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := drive.Run(context.Background(), track.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	car := result.Tracks[0]
	fmt.Printf("%d fixes, %d wild, %.0f km\n", car.Fixes, car.Outliers, car.Distance/1000)
	// Output: 216 fixes, 0 wild, 7 km
}

func ExampleSmooth() {
	var fixes []track.Fix
	for i, x := range []float64{0, 11, 19, 30, 940, 51, 60, 69, 80} {
		fixes = append(fixes, track.Fix{Time: float64(i), X: x})
	}
	estimates, err := track.Smooth(context.Background(), track.DefaultModel(), fixes, track.Options{})
	if err != nil {
		log.Fatal(err)
	}
	e := estimates[4]
	fmt.Printf("x %.0f m, at %.0f m/s; wild with probability %.2f\n", e.X, e.VX, e.Outlier)
	// Output: x 40 m, at 10 m/s; wild with probability 1.00
}

func ExampleTracker() {
	tracker, err := track.NewTracker(track.Scene{
		Motion: track.Gliding{Q: 0.1}, Sensor: track.RangeBearing{RangeSD: 2, BearingSD: 0.01},
		Detection: 0.9, Survival: 0.99, Clutter: 1, Births: 0.01, VelSD: 10, Area: 1000 * 6.28,
	})
	if err != nil {
		log.Fatal(err)
	}
	var seen []track.Sighting
	for i, stray := range []track.Detection{{700, 2}, {150, -1}, {420, 0.5}, {880, -3}, {60, 1}} {
		target := track.Detection{300 + 10*float64(i), 0}
		if seen, err = tracker.Next(track.Scan{Time: float64(i), Detections: []track.Detection{stray, target}}); err != nil {
			log.Fatal(err)
		}
	}
	for _, s := range seen {
		fmt.Printf("target %d is at x = %.0f, and has detection %d\n", s.Label, s.X, s.Detection)
	}
	// Output: target 1 is at x = 340, and has detection 1
}

func ExampleGOSPA() {
	truth, found := [][2]float64{{0, 0}, {100, 0}}, [][2]float64{{3, 4}}
	fmt.Println(track.GOSPA(truth, found, 20, 1)) // 5 for the error, and 10 for the missed target
	// Output: 15
}
