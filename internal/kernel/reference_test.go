package kernel

import (
	"math"
	"math/big"
)

// These are slow references of about 190 bits, from series and Newton's method.

type long = *big.Float

func plus(a, b long) long  { return exact(0).Add(a, b) }
func minus(a, b long) long { return exact(0).Sub(a, b) }
func times(a, b long) long { return exact(0).Mul(a, b) }
func over(a, b long) long  { return exact(0).Quo(a, b) }
func short(a long) float64 { v, _ := a.Float64(); return v }

func exact(x float64) long { return big.NewFloat(x).SetPrec(192) }

// series sums the terms that ratio leads to, until they no longer count.
func series(first long, ratio func(k float64) long) long {
	sum := first
	for k, term := 1.0, first; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-192; k++ {
		term = times(term, ratio(k))
		sum = plus(sum, term)
	}
	return sum
}

func exactExp(x long) long {
	small := over(x, exact(1<<16))
	sum := series(exact(1), func(k float64) long { return over(small, exact(k)) })
	for range 16 {
		sum = times(sum, sum)
	}
	return sum
}

func exactLog(x long) long {
	mantissa := exact(0)
	exponent := x.MantExp(mantissa)
	y := exact(math.Log(short(mantissa)) + float64(exponent)*math.Ln2)
	for range 2 {
		y = plus(y, minus(over(x, exactExp(y)), exact(1)))
	}
	return y
}

var exactPi, _ = exact(0).SetString("3.14159265358979323846264338327950288419716939937510582097494459")

func exactSine(x long) long {
	turn := times(exactPi, exact(2))
	x = minus(x, times(turn, exact(math.Round(short(over(x, turn))))))
	return series(x, func(k float64) long { return over(times(x, x), exact(-2*k*(2*k+1))) })
}

func exactCosine(x long) long { return exactSine(plus(x, over(exactPi, exact(2)))) }

func exactAtan2(y, x long) long {
	guess := exact(math.Atan2(short(y), short(x)))
	sine, cosine := exactSine(guess), exactCosine(guess)
	return plus(guess, over(minus(times(y, cosine), times(x, sine)), plus(times(x, cosine), times(y, sine))))
}

var exactLogSqrt2Pi = over(exactLog(times(exactPi, exact(2))), exact(2))

// exactLogGamma is Stirling's series, far enough up for 30 digits.
func exactLogGamma(at float64) long {
	x, product := exact(at), exact(1)
	for ; short(x) < 300; x = plus(x, exact(1)) {
		product = times(product, x)
	}
	sum, power := plus(minus(times(minus(x, exact(0.5)), exactLog(x)), x), exactLogSqrt2Pi), x
	for _, divisor := range []float64{12, -360, 1260, -1680, 1188} {
		sum, power = plus(sum, over(exact(1), times(exact(divisor), power))), times(power, times(x, x))
	}
	return minus(sum, exactLog(product.Abs(product)))
}

func exactLogBell(z long) long { return minus(times(times(z, z), exact(-0.5)), exactLogSqrt2Pi) }

// exactMills is Φ(−a)/φ(a): by a series, or by Laplace's continued fraction.
func exactMills(a long) long {
	if short(a) < 8 {
		return minus(over(exact(0.5), exactExp(exactLogBell(a))), series(a, func(k float64) long { return over(times(a, a), exact(2*k+1)) }))
	}
	denominator := a
	for k := 80.0; k > 0; k-- {
		denominator = plus(a, over(exact(k), denominator))
	}
	return over(exact(1), denominator)
}

func exactCDF(z float64) long {
	return times(exactExp(exactLogBell(exact(z))), exactMills(exact(-z)))
}

func exactLogCDF(z float64) long {
	if z < 8 {
		return plus(exactLogBell(exact(z)), exactLog(exactMills(exact(-z))))
	}
	tail := exactCDF(-z)
	return times(tail, minus(exact(-1), over(tail, exact(2))))
}

func exactQuantile(p float64) long {
	z := NormalQuantileOf(p) // one step of Newton's method doubles its digits, or shows that it has few
	return minus(exact(z), over(minus(exactCDF(z), exact(p)), exactExp(exactLogBell(exact(z)))))
}
