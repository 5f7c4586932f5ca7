package random

import (
	"github.com/kish-smc/kish/internal/draw"
	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

// A workspace is made when a stream first needs it.
type workspace struct {
	*draw.Room
	vectors []float64
}

// room lends the working memory, with three vectors of n numbers.
func (s *Stream) room(n int) (room *draw.Room, a, b, c []float64) {
	if s.work == nil {
		s.work = &workspace{Room: new(draw.Room)}
	}
	w, stride := s.work, (n+7)&^7
	w.vectors = num.Resize(w.vectors, 3*stride)
	return w.Room, w.vectors[:n], w.vectors[stride:][:n], w.vectors[2*stride:][:n]
}

// FillBinomial sets dst[i] to a draw of [Stream.Binomial] with trials[i] and p[i]. Here and in the
// other methods that take slices of parameters, dst sets the length and may be one of them, and
// a bad parameter gives NaN in its element alone.
func (s *Stream) FillBinomial(dst, trials, p []float64) {
	room, _, _, _ := s.room(0)
	room.Binomials(&s.g, dst, trials, p)
}

// FillPoisson sets dst[i] to a draw of [Stream.Poisson] with means[i].
func (s *Stream) FillPoisson(dst, means []float64) {
	room, _, _, _ := s.room(0)
	room.Poissons(&s.g, dst, means)
}

// FillGamma sets dst[i] to a draw of [Stream.Gamma] with shapes[i].
func (s *Stream) FillGamma(dst, shapes []float64) {
	room, _, _, _ := s.room(0)
	room.Gammas(&s.g, dst, shapes)
}

// FillBeta sets dst[i] to a beta draw with alphas[i] and betas[i]. Those must be finite and
// not negative, and not both 0, or the draw is NaN.
func (s *Stream) FillBeta(dst, alphas, betas []float64) {
	room, _, _, _ := s.room(0)
	room.Betas(&s.g, dst, alphas, betas)
}

// FillStudentT sets dst[i] to a draw of Student's t with df[i] degrees of freedom, location 0
// and scale 1. The draw is NaN unless df[i] is finite and positive. A rescue steers only its normal part.
func (s *Stream) FillStudentT(dst, df []float64) {
	room, z, gammas, shapes := s.room(len(dst))
	s.FillNormal(z, 0, 1)
	kernel.Affine(shapes, df, 0.5, 0)
	room.Gammas(&s.g, gammas, shapes)
	kernel.Student(dst, z, gammas, shapes)
}

// FillNegativeBinomial sets dst[i] to a count with mean means[i] and variance
// mean + mean²/sizes[i]. The draw is NaN unless the mean is finite and not negative, and the
// size positive; a size of +Inf gives a Poisson count.
func (s *Stream) FillNegativeBinomial(dst, means, sizes []float64) {
	room, rates, shapes, _ := s.room(len(dst))
	kernel.GammaShape(shapes, sizes, means)
	room.Gammas(&s.g, rates, shapes)
	kernel.Div(rates, rates, shapes)
	kernel.Mul(rates, rates, means)
	room.Poissons(&s.g, dst, rates)
}
