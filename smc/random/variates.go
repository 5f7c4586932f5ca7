package random

import "github.com/kish-smc/kish/internal/draw"

// Gamma returns a gamma draw with the given shape and scale 1; divide it by a rate.
// Shape 0 gives 0, and one that is negative or not finite gives NaN.
func (s *Stream) Gamma(shape float64) float64 { return draw.Gamma(&s.g, shape) }

// Binomial returns the number of successes in n trials of probability p. It is exact, and
// its cost is bounded whatever n is. It returns NaN unless n is a whole number, not
// negative, and p lies in [0, 1].
func (s *Stream) Binomial(n, p float64) float64 { return draw.Binomial(&s.g, n, p) }

// Poisson returns a Poisson count. It is exact, and its cost is bounded whatever the mean
// is. A mean that is negative or not finite gives NaN.
func (s *Stream) Poisson(mean float64) float64 { return draw.Poisson(&s.g, mean) }
