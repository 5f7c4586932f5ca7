package track

import "math"

// negligible is a weight that is left out of estimates.
const negligible = 1e-7

// A verdict sums beliefs by what they make of a fix. The estimate is that of the likeliest
// reading, since even a slight chance of a distant one would drag a mean away from them all.
type verdict struct{ good, wild, jump moments }

func (v *verdict) add(w float64, b *belief, p *particle) {
	switch {
	case w <= negligible:
	case p.wild > 0:
		v.wild.add(w, b)
	case p.jump > 0:
		v.jump.add(w, b)
	default:
		v.good.add(w, b)
	}
}

func (v *verdict) estimate(f Fix, ess float64) Estimate {
	s := v.good
	for _, other := range []moments{v.wild, v.jump} {
		if other.w > s.w {
			s = other
		}
	}
	dx, dy := s.x/s.w, s.y/s.w
	e := Estimate{
		Time: f.Time, X: s.x0 + dx, Y: s.y0 + dy, VX: s.vx / s.w, VY: s.vy / s.w, Outlier: math.NaN(), ESS: ess,
		SDX: math.Sqrt(max(0, s.xx/s.w-dx*dx)), SDY: math.Sqrt(max(0, s.yy/s.w-dy*dy)),
	}
	if f.present() {
		e.Outlier = v.wild.w / (v.good.w + v.wild.w + v.jump.w)
	}
	return e
}

// moments sum weighted beliefs, about the first of them so that nothing is lost far from the origin.
type moments struct {
	x0, y0                  float64
	w, x, y, xx, yy, vx, vy float64
}

func (s *moments) add(w float64, b *belief) {
	if s.w == 0 {
		s.x0, s.y0 = b.x, b.y
	}
	dx, dy := b.x-s.x0, b.y-s.y0
	s.w, s.x, s.y, s.vx, s.vy = s.w+w, s.x+w*dx, s.y+w*dy, s.vx+w*b.vx, s.vy+w*b.vy
	s.xx, s.yy = s.xx+w*(dx*dx+b.xx), s.yy+w*(dy*dy+b.xx)
}
