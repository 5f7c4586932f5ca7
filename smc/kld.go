package smc

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

// KLDOptions are the settings of [WithKLD].
type KLDOptions struct {
	// BinWidths is the resolution that matters for each component of the state, in the order
	// of [Describe]. It is required. Components past its end, or given +Inf, are ignored.
	BinWidths []float64
	// Error bounds the Kullback–Leibler divergence of the binned particles from the
	// distribution that they sample. The default is 0.05.
	Error float64
	// Confidence is the probability that the bound holds. The default is 0.99.
	Confidence float64
	// MinParticles and MaxParticles default to 100 and to the filter's first size.
	MinParticles, MaxParticles int
}

// WithKLD sets the number of particles at each resampling by KLD-sampling (Fox 2003): many
// while they spread over many bins, and few once they have gathered. The number is chosen
// before any is drawn, so the likelihood stays unbiased. It overrides [Filter.Resize].
// While [WithInjection] is replacing particles, it is the maximum.
func WithKLD(o KLDOptions) Option {
	o.BinWidths = slices.Clone(o.BinWidths)
	o.Error, o.Confidence = cmp.Or(o.Error, 0.05), cmp.Or(o.Confidence, 0.99)
	return func(s *settings) { s.kldOptions = &o }
}

func (o *KLDOptions) limits(particles int) (least, most int) {
	most = cmp.Or(o.MaxParticles, max(particles, o.MinParticles))
	return cmp.Or(o.MinParticles, min(100, most)), most
}

func (o *KLDOptions) validate(particles, components int) error {
	switch least, most := o.limits(particles); {
	case len(o.BinWidths) == 0 || len(o.BinWidths) > components || !(slices.Min(o.BinWidths) > 0):
		return fmt.Errorf("BinWidths is %v: give a width above 0 for each of the state's %d components", o.BinWidths, components)
	case !(o.Error > 0) || !(o.Confidence >= 0.5 && o.Confidence < 1):
		return fmt.Errorf("the error is %v and the confidence %v: give an error above 0, and a confidence from 0.5 to below 1", o.Error, o.Confidence)
	case least < 1 || least > most:
		return fmt.Errorf("MinParticles is %d and MaxParticles %d: give a range from 1 or more", least, most)
	}
	return nil
}

// needed is Fox's bound for k occupied bins, from the Wilson–Hilferty approximation to a
// quantile of χ² with k − 1 degrees of freedom.
func (o *KLDOptions) needed(k float64) float64 {
	if k <= 1 {
		return 0
	}
	z, a := kernel.NormalQuantileOf(o.Confidence), 2/(9*(k-1))
	root := 1 - a + float64(z*math.Sqrt(a))
	return math.Ceil((k - 1) / (2 * o.Error) * root * root * root)
}

// size returns the largest n within the limits that the bins occupied by n draws call for.
// Fox draws until he has enough; n draws occupy Σ 1 − e^(−n·mass) bins on average.
func (o *KLDOptions) size(masses []float64, least, most int) int {
	n := float64(most)
	for range 50 {
		var occupied float64
		for _, mass := range masses {
			occupied += 1 - kernel.ExpOf(-n*mass)
		}
		fewer := max(o.needed(math.Round(occupied)), float64(least))
		if fewer >= n {
			break
		}
		n = fewer
	}
	return int(n)
}

type kld[S, Y any] struct {
	KLDOptions
	keys   []uint64 // a hash of each particle's bin
	column []float64
	index  map[uint64]int32
	masses []float64 // the weight in each occupied bin
}

func (h *kld[S, Y]) biases() bool { return false }

func (h *kld[S, Y]) describe() (string, string) {
	return "KLD", fmt.Sprint(h.BinWidths, h.Error, h.Confidence, h.MinParticles, h.MaxParticles)
}

func (h *kld[S, Y]) bind(m *binding[S, Y], particles int) error {
	_, most := h.limits(particles)
	return errors.Join(h.validate(particles, len(Describe[S](m.Model).Components())), checkSize[S](most, m.width))
}

// nextSize returns how many particles the resampling that f is planning should draw.
func (h *kld[S, Y]) nextSize(f *Filter[S, Y]) int {
	least, most := h.limits(f.particles)
	if f.pass.inject > 0 {
		return most // fresh particles fill new bins
	}
	return h.size(h.binMasses(f.describe(), f.x, f.plain), least, most)
}

// binMasses adds up the weights w of the particles x by bin.
func (h *kld[S, Y]) binMasses(describer Describer[S], x []S, w []float64) []float64 {
	h.keys, h.column = num.Resize(h.keys, len(w)), num.Resize(h.column, len(w))
	clear(h.keys)
	for k, width := range h.BinWidths {
		if math.IsInf(width, 1) {
			continue
		}
		describer.Column(h.column, x, k)
		angle := describer.Components()[k].Angle
		for i, v := range h.column {
			if angle {
				v = num.Wrap(v)
			}
			h.keys[i] = kernel.Hash(h.keys[i], math.Float64bits(math.Floor(v/width)+0)) // never -0
		}
	}
	clear(h.index)
	h.masses = h.masses[:0]
	for i, key := range h.keys {
		bin, ok := h.index[key]
		if !ok {
			bin = int32(len(h.masses))
			h.index[key], h.masses = bin, append(h.masses, 0)
		}
		h.masses[bin] += w[i]
	}
	return h.masses
}
