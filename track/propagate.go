package track

import (
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/num"
)

// A pair is a detection within a target's gate.
type pair struct {
	detection             int
	weight                float64 // its likelihood under the target, over that from elsewhere
	toDetection, toTarget float64 // the messages
}

// propagate passes messages until they settle, which they always do (Williams and Lau 2014). It
// returns the chance that each detection is from none of the targets.
func propagate(targets []*target, pairs []pair, detections int) (free []float64) {
	const rounds, settled = 200, 1e-3
	claims := make([]float64, detections)
	for k := range pairs {
		pairs[k].toTarget = 1
	}
	for round, moving := 0, true; moving && round < rounds; round++ {
		clear(claims)
		for _, g := range targets {
			own, sum := pairs[g.pairs[0]:g.pairs[1]], 0.0
			for _, p := range own {
				sum += p.weight * p.toTarget
			}
			for k := range own {
				p := &own[k]
				p.toDetection = p.weight / (g.unseen + max(0, sum-p.weight*p.toTarget))
				claims[p.detection] += p.toDetection
			}
		}
		moving = false
		for k := range pairs {
			p := &pairs[k]
			message := 1 / (1 + max(0, claims[p.detection]-p.toDetection))
			p.toTarget, moving = message, moving || math.Abs(message-p.toTarget) > settled*message
		}
	}
	for j, claim := range claims {
		claims[j] = 1 / (1 + claim)
	}
	return claims
}

// An index finds the detections of a scan near a place. It cuts the plane into strips of y, and sorts each by x.
type index struct {
	places      []place
	starts      []int // of the strips in places
	low, height float64
	variance    float64 // the greatest of any detection's x or y
	pairOf      []int   // the latest pair of each detection
	found       []int
}

type place struct {
	x, y             float64
	strip, detection int
}

func (n *index) build(scan *Scan, sensor Sensor) error {
	n.places, n.pairOf, n.variance, n.low = n.places[:0], n.pairOf[:0], 0, math.Inf(1)
	high := math.Inf(-1)
	for j, z := range scan.Detections {
		x, y, c := sensor.Locate(z)
		if !num.Finite(x + y) {
			return fmt.Errorf("detection %d at time %v is %v; leave out those that are not finite", j, scan.Time, z)
		}
		n.places, n.pairOf = append(n.places, place{x: x, y: y, detection: j}), append(n.pairOf, -1)
		n.low, high, n.variance = min(n.low, y), max(high, y), max(n.variance, c[0][0], c[1][1])
	}
	strips := int(math.Sqrt(float64(len(n.places)))) + 1
	n.starts, n.height = append(n.starts[:0], make([]int, strips+1)...), max((high-n.low)/float64(strips), 1e-100)
	for i := range n.places {
		n.places[i].strip = n.stripOf(n.places[i].y)
		n.starts[n.places[i].strip+1]++
	}
	for k := range strips {
		n.starts[k+1] += n.starts[k]
	}
	slices.SortFunc(n.places, func(a, b place) int {
		if a.strip != b.strip {
			return a.strip - b.strip
		}
		return byX(a, b.x)
	})
	return nil
}

func byX(p place, x float64) int {
	if p.x < x {
		return -1
	} else if p.x > x {
		return 1
	}
	return 0
}

func (n *index) stripOf(y float64) int {
	return int(min(max((y-n.low)/n.height, 0), float64(len(n.starts)-2)))
}

// near returns the detections in a box about a target's gate. They are valid until the next call.
func (n *index) near(at *normal) []int {
	x, y := at.mean[0], at.mean[1]
	dx, dy := math.Sqrt(gate*(at.cov[0][0]+n.variance)), math.Sqrt(gate*(at.cov[1][1]+n.variance))
	if n.found = n.found[:0]; len(n.places) == 0 || !num.Finite(x+y+dx+dy) {
		return nil
	}
	for k, last := n.stripOf(y-dy), n.stripOf(y+dy); k <= last; k++ {
		strip := n.places[n.starts[k]:n.starts[k+1]]
		first, _ := slices.BinarySearchFunc(strip, x-dx, byX)
		for _, p := range strip[first:] {
			if p.x > x+dx {
				break
			} else if math.Abs(p.y-y) <= dy {
				n.found = append(n.found, p.detection)
			}
		}
	}
	return n.found
}
