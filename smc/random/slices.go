package random

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
)

// FillUniform fills dst with draws from the open interval (0, 1).
func (s *Stream) FillUniform(dst []float64) {
	if s.tape != nil {
		copy(dst, s.tape.Uniforms(&s.g, len(dst)))
		return
	}
	for len(dst) > 0 {
		dst = dst[copy(dst, s.g.Uniforms(min(len(dst), kernel.Chunk))):]
	}
}

// noise cuts the next piece from x, and lends a standard normal draw for each element.
func (s *Stream) noise(x []float64, width int) (piece, z, rest []float64) {
	if s.tape != nil {
		return x, s.tape.Normals(&s.g, len(x)/width, width), nil
	}
	n := min(len(x), kernel.Chunk)
	return x[:n], s.g.Normals(n), x[n:]
}

// FillNormal fills dst with normal draws.
func (s *Stream) FillNormal(dst []float64, mean, sd float64) {
	for len(dst) > 0 {
		piece, z, rest := s.noise(dst, 1)
		kernel.Affine(piece, z, sd, mean)
		dst = rest
	}
}

// AddNormal adds independent normal noise to each element: a step of a random walk, or
// draws around means that x holds.
func (s *Stream) AddNormal(x []float64, sd float64) { s.Autoregress(x, 1, 0, sd) }

// Autoregress replaces each element by a normal draw with mean a·x + b.
func (s *Stream) Autoregress(x []float64, a, b, sd float64) {
	for len(x) > 0 {
		piece, z, rest := s.noise(x, 1)
		kernel.Combine(piece, piece, z, a, sd, b)
		x = rest
	}
}

// LinearGaussian replaces each row of len(b) consecutive elements of x by A·x + b + L·z,
// where z is standard normal. The square matrices a and l are given row after row, and the
// noise has covariance L·Lᵀ. Rows of 1, 2 and 4 are fastest. It panics if the sizes disagree.
func (s *Stream) LinearGaussian(x, a, b, l []float64) {
	width := len(b)
	if width == 0 || len(a) != width*width || len(l) != len(a) || len(x)%width != 0 {
		panic("random: LinearGaussian needs whole rows, and square matrices of side len(b)")
	}
	switch width {
	case 1:
		s.Autoregress(x, a[0], b[0], l[0])
	case 2, 4:
		var mixer kernel.Mixer
		mixer.Set(a, b, l)
		for len(x) > 0 {
			piece, z, rest := s.noise(x, width)
			mixer.Mix(piece, z)
			x = rest
		}
	default:
		s.linearGaussianRows(x, a, b, l)
	}
}

func (s *Stream) linearGaussianRows(x, a, b, l []float64) {
	width := len(b)
	var room [128]float64
	both := room[:]
	if 2*width > len(both) {
		both = make([]float64, 2*width)
	}
	old, z := both[:width], both[width:][:width]
	for ; len(x) > 0; x = x[width:] {
		for k := range old {
			old[k], z[k] = x[k], s.Normal()
		}
		for j, sum := range b {
			for k := range old {
				sum = math.FMA(l[j*width+k], z[k], math.FMA(a[j*width+k], old[k], sum))
			}
			x[j] = sum
		}
	}
}
