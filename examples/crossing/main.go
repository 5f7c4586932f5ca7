// Crossing finds eight targets that cross, in scans without labels of which most detections are
// false. It is told neither the number of targets, nor the rates, nor the noise.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"

	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/track"
)

const (
	targets, life, stagger = 8, 70, 5 // each lasts so many scans, and is born so many after the one before
	width, height          = 900, 600
	sd, detection, clutter = 3, 0.9, 12
)

// simulate returns the scans, and where the targets were at each.
func simulate(seed uint64) (scans []track.Scan, truth [][][2]float64) {
	r, n := random.New(seed), life+targets*stagger
	scans, truth = make([]track.Scan, n), make([][][2]float64, n)
	for k := range targets {
		sin, cos := math.Sincos(2.4 * float64(k))
		x, y, vx, vy := width/2+350*cos, height/2+220*sin, -10*cos, -6*sin
		for t := k * stagger; t < k*stagger+life; t++ {
			if truth[t] = append(truth[t], [2]float64{x, y}); r.Float64() < detection {
				scans[t].Detections = append(scans[t].Detections, track.Detection{x + sd*r.Normal(), y + sd*r.Normal()})
			}
			x, y, vx, vy = x+vx, y+vy, vx+0.25*r.Normal(), vy+0.25*r.Normal()
		}
	}
	for t := range scans {
		scans[t].Time = float64(t)
		for range int(r.Poisson(clutter)) {
			scans[t].Detections = append(scans[t].Detections, track.Detection{width * r.Float64(), height * r.Float64()})
		}
	}
	return scans, truth
}

func main() {
	out := flag.String("o", "crossing.png", "the picture to write: .png, .svg or .pdf")
	animation := flag.String("gif", "", "also write an animation to this file")
	flag.Parse()

	ctx := context.Background()
	scans, truth := simulate(1)
	scene, err := track.LearnScene(ctx, scans, track.Scene{})
	if err != nil {
		log.Fatal(err)
	}
	found, err := track.Associate(ctx, scene, scans)
	if err != nil {
		log.Fatal(err)
	}

	result, at := &track.Result{Scans: scans}, make([][][2]float64, len(scans))
	for i, target := range found {
		path := &track.Track{Name: fmt.Sprint(i + 1)}
		for k, e := range target.Estimates {
			path.Points = append(path.Points, track.Point{Estimate: e})
			at[target.First+k] = append(at[target.First+k], [2]float64{e.X, e.Y})
		}
		result.Tracks = append(result.Tracks, path)
	}
	var gospa, blind float64
	for t := range scans {
		gospa += track.GOSPA(truth[t], at[t], 20, 1) / float64(len(scans))
		blind += track.GOSPA(truth[t], nil, 20, 1) / float64(len(scans))
	}
	fmt.Printf("found %d of %d targets; learnt clutter %.1f (truly %v) and detection %.2f (truly %v)\n", len(found), targets, scene.Clutter, clutter, scene.Detection, detection)
	fmt.Printf("mean GOSPA %.1f, against %.1f for finding nothing\n", gospa, blind)

	if err := plots.Fleet(result).Save(*out); err != nil {
		log.Fatal(err)
	}
	fmt.Println("wrote", *out)
	if *animation != "" {
		if err := plots.FleetAnimation(result).Save(ctx, *animation); err != nil {
			log.Fatal(err)
		}
	}
}
