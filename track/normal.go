package track

import "math"

// The Kalman steps are written out on arrays, since a scan takes thousands and must allocate for none.

type matrix = [4][4]float64

func apply(m *matrix, s State) (out State) {
	for i := range m {
		out[i] = m[i][0]*s[0] + m[i][1]*s[1] + m[i][2]*s[2] + m[i][3]*s[3]
	}
	return out
}

// sandwich returns a·p·aᵀ + q, for a symmetric p.
func sandwich(a, p, q *matrix) (out matrix) {
	for i := range a {
		out[i] = apply(a, apply(p, a[i]))
		for j := range out[i] {
			out[i][j] += q[i][j]
		}
	}
	return out
}

// A normal is a distribution of a target's state.
type normal struct {
	mean State
	cov  matrix
}

func (n *normal) predict(m Motion, dt float64) (derivative matrix) {
	next, f, q := m.Move(n.mean, dt)
	n.mean, n.cov = next, sandwich(&f, &n.cov, &q)
	return f
}

// A forecast is what a normal expects of its detection.
type forecast struct {
	cross      [2]State // covariances of the state with the two measurements
	a, b, c    float64  // the inverse of their covariance, [a b; b c]
	normaliser float64
}

func (n *normal) forecast(s Sensor) (f forecast) {
	h, r := s.Linearise(n.mean)
	f.cross = [2]State{apply(&n.cov, h[0]), apply(&n.cov, h[1])}
	for k := range n.mean {
		r[0][0], r[0][1], r[1][1] = r[0][0]+h[0][k]*f.cross[0][k], r[0][1]+h[0][k]*f.cross[1][k], r[1][1]+h[1][k]*f.cross[1][k]
	}
	det := r[0][0]*r[1][1] - r[0][1]*r[0][1]
	f.a, f.b, f.c, f.normaliser = r[1][1]/det, -r[0][1]/det, r[0][0]/det, 1/(2*math.Pi*math.Sqrt(det))
	return f
}

// distance returns the square of a miss, in standard deviations.
func (f *forecast) distance(miss Detection) float64 {
	return f.a*miss[0]*miss[0] + 2*f.b*miss[0]*miss[1] + f.c*miss[1]*miss[1]
}

func (n *normal) update(f *forecast, miss Detection) {
	for i := range n.mean {
		k0, k1 := f.cross[0][i]*f.a+f.cross[1][i]*f.b, f.cross[0][i]*f.b+f.cross[1][i]*f.c
		n.mean[i] += k0*miss[0] + k1*miss[1]
		for j := range i + 1 {
			n.cov[i][j] -= k0*f.cross[0][j] + k1*f.cross[1][j]
			n.cov[j][i] = n.cov[i][j]
		}
	}
}

// retrace is a step of the Rauch–Tung–Striebel smoother: it conditions n on the smoothed state a time later.
func (n *normal) retrace(m Motion, dt float64, later *normal) {
	predicted := *n
	f := predicted.predict(m, dt)
	var gain, change matrix
	var shift State
	for i := range gain {
		gain[i], shift[i] = solve(predicted.cov, apply(&f, n.cov[i])), later.mean[i]-predicted.mean[i]
		for j := range change {
			change[i][j] = later.cov[i][j] - predicted.cov[i][j]
		}
	}
	for i, v := range apply(&gain, shift) {
		n.mean[i] += v
	}
	n.cov = sandwich(&gain, &change, &n.cov)
}

// solve returns a⁻¹b for a positive definite a, which needs no pivoting.
func solve(a matrix, b State) State {
	for i := range a {
		for j := range a {
			if factor := a[j][i] / a[i][i]; j != i {
				for k := range a {
					a[j][k] -= factor * a[i][k]
				}
				b[j] -= factor * b[i]
			}
		}
	}
	return State{b[0] / a[0][0], b[1] / a[1][1], b[2] / a[2][2], b[3] / a[3][3]}
}

func (n *normal) estimate(time, ess float64) Estimate {
	return Estimate{
		Time: time, X: n.mean[0], Y: n.mean[1], VX: n.mean[2], VY: n.mean[3], Outlier: math.NaN(), ESS: ess,
		SDX: math.Sqrt(max(0, n.cov[0][0])), SDY: math.Sqrt(max(0, n.cov[1][1])),
	}
}
