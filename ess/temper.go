package ess

import (
	"errors"
	"fmt"
	"math"

	"github.com/kish-smc/kish/internal/num"
)

// ErrUnreachable means that the ESS is not above its target even at the smallest power.
var ErrUnreachable = errors.New("the target ESS is out of reach")

// Temper returns the log weights base + power·logw, in dst. A power below 1 flattens
// the weights, which raises the ESS and adds bias. base holds log weights that are
// not to be tempered; nil means equal ones. A zero weight stays zero, even at power 0.
func Temper(dst, base, logw []float64, power float64) ([]float64, error) {
	if err := checkTempering(base, logw, power); err != nil {
		return nil, err
	}
	return temper(num.Resize(dst, len(logw)), base, logw, power), nil
}

// TemperPower finds the power in (0, limit] at which [Temper] leaves an ESS of target,
// by bisection (Jasra, Stephens, Doucet and Tsagaris 2011). If the ESS at limit meets
// the target, the result is exactly limit.
//
// To flatten importance weights, pass a nil base and a limit of 1. In a tempered
// sampler, base is the incoming log weights, logw the log-likelihoods and limit what
// is left of the way to 1. With an unequal base the ESS may cross the target more
// than once, and any crossing may be found.
//
// The error is [ErrUnreachable] if the ESS at power 0 is not above target, as when
// too many weights are zero.
func TemperPower(base, logw []float64, target, limit float64) (float64, error) {
	if !(target > 0 && limit > 0) {
		return 0, fmt.Errorf("tempering needs a positive target ESS and limit, not %v and %v", target, limit)
	}
	if err := checkTempering(base, logw, limit); err != nil {
		return 0, err
	}
	tempered := make([]float64, len(logw))
	essAt := func(power float64) (float64, error) {
		return FromLogWeights(temper(tempered, base, logw, power))
	}
	switch ess, err := essAt(limit); {
	case err != nil:
		return 0, err
	case ess >= target:
		return limit, nil
	}
	// No smaller power overflows, or zeroes a weight that limit leaves alive.
	if ess, _ := essAt(0); ess <= target {
		return 0, fmt.Errorf("%w: it is %.6g, and tempering starts from %.6g; lower it", ErrUnreachable, target, ess)
	}
	// Bisecting the bit patterns finds a power of 1e-300 as fast as one of 0.5.
	const tolerance = 1 << 20 // units in the last place: 2e-10 of the power
	low, high := uint64(1), math.Float64bits(limit)
	for high-low > tolerance {
		middle := low + (high-low)/2
		if ess, _ := essAt(math.Float64frombits(middle)); ess >= target {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Float64frombits(low), nil
}

func temper(dst, base, logw []float64, power float64) []float64 {
	for i, v := range logw {
		if !math.IsInf(v, -1) { // 0·-Inf is NaN
			v = float64(v * power)
		}
		if base != nil {
			v += base[i]
		}
		dst[i] = v
	}
	return dst
}

func checkTempering(base, logw []float64, power float64) error {
	if !validWeight(power) {
		return fmt.Errorf("a tempering power must be finite and not negative, not %v", power)
	}
	if base != nil {
		if len(base) != len(logw) {
			return fmt.Errorf("%d base weights for %d log weights", len(base), len(logw))
		}
		if _, err := largest(base); err != nil {
			return fmt.Errorf("base weights: %w", err)
		}
	}
	_, err := largest(logw)
	return err
}
