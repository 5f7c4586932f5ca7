package track

import (
	"math"

	"github.com/kish-smc/kish/gps"
)

// A Result is the tracks of a [Log].
type Result struct {
	Tracks          []*Track
	Fixes, Outliers int         // of detections, the outliers are those that no track has
	Origin          *gps.Origin // of x and y, if the log is in degrees
	Filtered        bool        // each estimate has only the rows up to its own
	Scans           []Scan      // of detections, if they were kept
	Scene           *Scene      // what was learnt from them

	log     *Log
	squares float64
	truths  int
}

// A Track is the path of one vehicle or target.
type Track struct {
	Name            string
	Points          []Point
	Wild            []Point // the fixes that are probably outliers; also with [Settings.Every]
	Fixes, Outliers int
	Distance        float64 // along the estimate
	Model           *Model  // of a vehicle

	frame  gps.Origin // its own, so that a fleet may span the globe
	last   Estimate
	placed bool
}

// A Point is an estimate as it is shown. X and Y count from [Result.Origin].
type Point struct {
	Estimate
	Label      string  // the time, as the log has it
	Lat, Lon   float64 // NaN unless the log is in degrees
	Speed      float64 // that of the mean velocity
	Course     float64 // in degrees clockwise from north; NaN at rest
	FixX, FixY float64 // NaN where there is no fix
}

// RMSE returns the distance from the columns true_x and true_y, or true_lon and true_lat. It is
// NaN if there are none.
func (r *Result) RMSE() float64 { return math.Sqrt(r.squares / float64(r.truths)) }

// project turns an entry's degrees into metres of the track's frame.
func (r *Result) project(t *Track, e *entry) {
	if r.log.Degrees {
		e.X, e.Y = t.frame.Meters(e.Y, e.X)
		e.trueX, e.trueY = t.frame.Meters(e.trueY, e.trueX)
	}
}

// add counts an estimate at a projected entry, and shows it if the settings want it.
func (r *Result) add(t *Track, e entry, estimate Estimate, s *Settings) error {
	if t.placed {
		t.Distance += math.Hypot(estimate.X-t.last.X, estimate.Y-t.last.Y)
	}
	t.last, t.placed = estimate, true
	if miss := math.Hypot(estimate.X-e.trueX, estimate.Y-e.trueY); !math.IsNaN(miss) {
		r.squares, r.truths = r.squares+miss*miss, r.truths+1
	}
	p, keep := r.point(t, e, estimate), s.Keep || !r.Filtered
	if e.present() {
		t.Fixes++
	}
	if estimate.Outlier > 0.5 {
		if t.Outliers++; keep {
			t.Wild = append(t.Wild, p)
		}
	}
	if s.Every > 0 && e.line > 0 {
		return nil
	} else if keep {
		t.Points = append(t.Points, p)
	}
	if s.Each == nil {
		return nil
	}
	return s.Each(t, p)
}

func (r *Result) point(t *Track, e entry, estimate Estimate) Point {
	p := Point{Estimate: estimate, Label: e.label, Lat: math.NaN(), Lon: math.NaN(), Course: math.NaN(), FixX: e.X, FixY: e.Y}
	east, north := p.VX, p.VY
	if r.log.Degrees {
		// Far from the frame's centre, its y is no longer north.
		p.Lat, p.Lon = t.frame.Degrees(p.X, p.Y)
		east, north = gps.Origin{Lat: p.Lat, Lon: p.Lon}.Meters(t.frame.Degrees(p.X+p.VX, p.Y+p.VY))
		if p.Lon = math.Remainder(p.Lon, 360); t.frame != *r.Origin {
			p.X, p.Y = r.Origin.Meters(p.Lat, p.Lon)
			p.FixX, p.FixY = r.Origin.Meters(t.frame.Degrees(e.X, e.Y))
		}
	}
	if p.Speed = math.Hypot(east, north); p.Speed > 1e-6 {
		p.Course = math.Mod(360+math.Atan2(east, north)*180/math.Pi, 360)
	}
	return p
}

// frameOf returns the first fix of entries in degrees, unless that is far from the next few.
func frameOf(entries []entry) (frame gps.Origin, found bool) {
	var head []gps.Origin
	for i := 0; i < len(entries) && len(head) < 5; i++ {
		if e := entries[i]; e.present() {
			head = append(head, gps.Origin{Lat: e.Y, Lon: e.X})
		}
	}
	least := math.Inf(1)
	for _, o := range head {
		var distances []float64
		for _, other := range head {
			distances = append(distances, math.Hypot(o.Meters(other.Lat, other.Lon)))
		}
		if d := median(distances); 10*d+1000 < least {
			frame, least = o, d
		}
	}
	return frame, len(head) > 0
}
