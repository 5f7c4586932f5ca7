package track

import "math"

// A spread is a symmetric matrix over one axis's position and velocity, which both axes share.
// Its determinant is carried along, since after a long gap or a jump a subtraction would lose it.
type spread struct{ xx, xv, vv, det float64 }

func diagonal(xx, vv float64) spread { return spread{xx: xx, vv: vv, det: xx * vv} }

func (a spread) plus(b spread) spread {
	return spread{a.xx + b.xx, a.xv + b.xv, a.vv + b.vv, a.det + b.det + max(0, a.xx*b.vv+a.vv*b.xx-2*a.xv*b.xv)}
}

// shrunk returns (a⁻¹ + b)⁻¹, which exists even if a⁻¹ does not, and 1/|I + ab|.
func (a spread) shrunk(b spread) (spread, float64) {
	s := 1 / (1 + max(0, a.xx*b.xx+2*a.xv*b.xv+a.vv*b.vv) + a.det*b.det)
	return spread{(a.xx + a.det*b.vv) * s, (a.xv - a.det*b.xv) * s, (a.vv + a.det*b.xx) * s, a.det * s}, s
}

func (a spread) times(x, v float64) (float64, float64) { return a.xx*x + a.xv*v, a.xv*x + a.vv*v }

// A move takes (x, v) to (x + lead·v, keep·v), and adds noise. keep is 0 or 1.
type move struct {
	lead, keep float64
	noise      spread
}

// glide is the move of a velocity that is a Brownian motion.
func glide(q, dt float64) move {
	return move{dt, 1, spread{q * dt * dt * dt / 3, q * dt * dt / 2, q * dt, q * q * dt * dt * dt * dt / 12}}
}

// A belief is a normal distribution of position and velocity.
type belief struct {
	x, y, vx, vy float64
	spread
}

func (b *belief) predict(m *move) {
	b.x, b.y, b.vx, b.vy = b.x+m.lead*b.vx, b.y+m.lead*b.vy, m.keep*b.vx, m.keep*b.vy
	xv := b.xv + m.lead*b.vv
	b.spread = spread{b.xx + m.lead*(b.xv+xv), m.keep * xv, m.keep * b.vv, m.keep * b.det}.plus(m.noise)
}

// miss returns the squared distance of a fix from its prediction, and the prediction's variance.
func (b *belief) miss(m *move, f *Fix) (squared, variance float64) {
	dx, dy := f.X-b.x-m.lead*b.vx, f.Y-b.y-m.lead*b.vy
	return dx*dx + dy*dy, b.xx + m.lead*(2*b.xv+m.lead*b.vv) + m.noise.xx
}

func (b *belief) update(f *Fix, variance float64) {
	dx, dy := (f.X-b.x)/variance, (f.Y-b.y)/variance
	b.spread, _ = b.shrunk(spread{xx: 1 / variance})
	b.x, b.y, b.vx, b.vy = b.x+b.xx*dx, b.y+b.xx*dy, b.vx+b.xv*dx, b.vy+b.xv*dy
}

// density is that of a round normal distribution in the plane, at a squared distance.
func density(squared, variance float64) float64 {
	return math.Exp(-squared/(2*variance)) / (2 * math.Pi * variance)
}
