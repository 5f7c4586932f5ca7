package traffic

import (
	"cmp"
	"math"
	"slices"

	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/track"
)

const (
	scans, targets = 150, 12 // the latter in each square
	side           = 1000
	q, sd          = 0.05, 3
	cutoff         = 20
)

// Scene returns the true rates of so many squares. Those of one are also those of data/scans.csv.
func Scene(squares int) track.Scene {
	n := float64(squares)
	return track.Scene{
		Motion: track.Gliding{Q: q}, Sensor: track.Position{SD: sd}, VelSD: 5,
		Detection: 0.9, Survival: 1 - 1.0/60, Clutter: 15 * n, Births: n * targets / scans, Area: n * side * side,
	}
}

// A Path is one target's life.
type Path struct {
	First    int          // its first scan
	At, Seen [][2]float64 // at each scan from then on; Seen is NaN where it was missed
}

// Crossing simulates 150 scans of a row of squares. Twelve targets cross the middle of each.
func Crossing(seed uint64, squares int) (paths []Path, all []track.Scan) {
	r, scene := random.New(seed), Scene(squares)
	all = make([]track.Scan, scans)
	for k := range squares * targets {
		p, life := Path{First: int(80 * r.Float64())}, 50+int(20*r.Float64())
		sin, cos := math.Sincos(2 * math.Pi * r.Float64())
		at, velocity := [2]float64{side*(float64(k/targets)+0.5) + 200*cos, side/2 + 200*sin}, [2]float64{-7 * cos, -7 * sin}
		for t := p.First; t < p.First+life; t++ {
			seen := [2]float64{math.NaN(), math.NaN()}
			if r.Float64() < scene.Detection {
				seen = [2]float64{at[0] + sd*r.Normal(), at[1] + sd*r.Normal()}
				all[t].Detections = append(all[t].Detections, seen)
			}
			p.At, p.Seen = append(p.At, at), append(p.Seen, seen)
			for axis := range at {
				change := math.Sqrt(q) * r.Normal()
				at[axis] += velocity[axis] + change/2 + math.Sqrt(q/12)*r.Normal()
				velocity[axis] += change
			}
		}
		paths = append(paths, p)
	}
	for t := range all {
		scan := &all[t]
		for range int(r.Poisson(scene.Clutter)) {
			scan.Detections = append(scan.Detections, track.Detection{side * float64(squares) * r.Float64(), side * r.Float64()})
		}
		scan.Time = float64(t)
		slices.SortFunc(scan.Detections, func(a, b track.Detection) int { return cmp.Compare(a[0], b[0]) }) // The order must tell nothing.
	}
	return paths, all
}

// Positions are those of all the targets, by scan.
type Positions [scans][][2]float64

// Add puts a target at a time.
func (p *Positions) Add(time, x, y float64) { p[int(time)] = append(p[int(time)], [2]float64{x, y}) }

// Truth returns where the targets were.
func Truth(paths []Path) *Positions {
	truth := new(Positions)
	for _, p := range paths {
		for k, at := range p.At {
			truth.Add(float64(p.First+k), at[0], at[1])
		}
	}
	return truth
}

// GOSPA returns the mean over the scans, with order 1 and a cutoff of 20.
func (p *Positions) GOSPA(other *Positions) (mean float64) {
	for t := range p {
		mean += track.GOSPA(p[t], other[t], cutoff, 1) / scans
	}
	return mean
}
