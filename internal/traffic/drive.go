// Package traffic simulates drives and crossing targets, for the tests and the benchmark of package track.
package traffic

import (
	"math"

	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/track"
)

// Drive returns a car's true states, and its fixes with errors of the given sd. The car waits, speeds
// up, takes bends and brakes, so that it follows none of the models that are fitted to it.
func Drive(seed uint64, rows int, interval, sd float64) (truth []track.State, fixes []track.Fix) {
	r := random.New(seed)
	between := func(low, high float64) float64 { return low + (high-low)*r.Float64() }
	substeps := math.Ceil(interval / 0.1)
	dt, heading := interval/substeps, between(0, 2*math.Pi)
	var x, y, speed, wanted, push, bend, left float64
	for i := range rows {
		sin, cos := math.Sincos(heading)
		truth = append(truth, track.State{x, y, speed * cos, speed * sin})
		fixes = append(fixes, track.Fix{Time: float64(i) * interval, X: x + sd*r.Normal(), Y: y + sd*r.Normal()})
		for range int(substeps) {
			if left -= dt; left < 0 {
				left, push, bend = between(10, 40), between(1, 2.5), 0
				switch u := r.Float64(); {
				case u < 0.2:
					wanted = 0
				case u < 0.6 || wanted == 0:
					wanted = between(8, 25)
				default:
					left, bend = between(4, 12), between(-3, 3)
				}
			}
			speed += min(max(wanted-speed, -push*dt), push*dt)
			heading += dt * bend * speed / max(speed*speed, 36) // bend is the sideways acceleration, except at a crawl
			x, y = x+dt*speed*math.Cos(heading), y+dt*speed*math.Sin(heading)
		}
	}
	return truth, fixes
}

// Throw moves a share of the fixes by a distance, each in a direction of its own, and returns which.
func Throw(seed uint64, fixes []track.Fix, share, distance float64) (thrown map[int]bool) {
	r, thrown := random.New(seed, 1), map[int]bool{}
	for float64(len(thrown)) < math.Round(share*float64(len(fixes))) {
		if i := int(r.Float64() * float64(len(fixes))); !thrown[i] && !math.IsNaN(fixes[i].X) {
			sin, cos := math.Sincos(2 * math.Pi * r.Float64())
			fixes[i].X, fixes[i].Y, thrown[i] = fixes[i].X+distance*cos, fixes[i].Y+distance*sin, true
		}
	}
	return thrown
}
