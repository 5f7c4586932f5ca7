package kernel

import "math"

const logSqrt2Pi = 0.918938533204672741780329736405618

// ln Γ(2 + t)/t for |t| ≤ 1/2, and x times the remainder of Stirling's formula, in 1/x², for x ≥ 6.5.
var (
	logGammaSeries = []float64{
		0.42278433509846713, 0.32246703342411326, -0.0673523010531981, 0.02058080842778038, -0.0073855510286719986,
		0.002890510331034267, -0.0011927539118428156, 0.0005096695154115458, -0.00022315475400520507, 9.945767355819498e-05,
		-4.49263133791557e-05, 2.0505590755833454e-05, -9.438715099211532e-06, 4.38470440459836e-06, -2.0439048107029907e-06,
		9.200527894968101e-07, -4.3252393445604814e-07, 2.78740805211359e-07, -1.3219945666117874e-07,
	}
	stirlingSeries = []float64{
		0.08333333333333293, -0.0027777777765338216, 0.0007936501760822151,
		-0.000595125102155557, 0.0008322766080680144, -0.0015391316200399393,
	}
)

// StirlingRemainder returns ln Γ(x) − (x − ½)·ln x + x − ln √(2π), for x ≥ 6.5.
func StirlingRemainder(x float64) float64 {
	r := 1 / x
	return float64(r * polynomial(r*r, stirlingSeries))
}

// LogGammaOf returns ln|Γ(x)|. Either way it has the form factor·ln(product) + rest: by
// Stirling's formula, or by the recurrence that leads to Γ(2 + t).
//
//kish:vector LogGamma
func LogGammaOf(x float64) float64 {
	if !(x >= tiny && x <= 0x1p1000) {
		return logGammaExtreme(x)
	}
	factor, product, rest := x-0.5, x, StirlingRemainder(x)+logSqrt2Pi-x
	if x < 6.5 {
		t, next := x-math.RoundToEven(x), x
		factor, product, rest = 1, 1, float64(t*polynomial(t, logGammaSeries))
		for range 4 {
			next = next - 1
			if next > t+1.5 {
				product *= next
			}
		}
		if x < 1.5 {
			factor, product = -1, x
		}
		if x <= 0.5 {
			product = math.FMA(x, x, x)
		}
	}
	return math.FMA(factor, plainLog(product), rest)
}

//kish:scalar
func logGammaExtreme(x float64) float64 {
	switch {
	case math.IsInf(x, 0) || math.IsNaN(x):
		return x
	case x > 1:
		return x * (LogOf(x) - 1)
	case x > -0x1p-60:
		return -LogOf(math.Abs(x))
	case x == math.Floor(x):
		return math.Inf(1)
	}
	// Euler's reflection
	return -LogOf(math.Abs(SineOf(math.Pi*(x-math.Round(x)), 0)/math.Pi*x)) - LogGammaOf(-x)
}

// (1 + a)·exp(a²/2)·Φ(−a), in (a − 5)/(a + 5), for a ≥ 0.
var millsSeries = []float64{
	0.46151582985003775, -0.09155228183400893, 0.03103036842596369, 0.010002352385220747, -0.02640104296630763,
	0.02453696324390185, -0.015170415402525146, 0.006522000665119207, -0.0016760723444742157, 7.79161509574746e-06,
	0.00018233414474988366, -5.3607652870422455e-05, -9.896096712884405e-06, 9.060011716331426e-06, -7.034836922558877e-08,
	-1.3077682743993349e-06, 1.278804945396261e-07, 1.9663442631364518e-07, -2.6287875968778985e-08, -3.120147211147667e-08,
	3.6280682399194867e-09, 4.500725392479864e-09, -2.8233272215141205e-10, -3.9886338590692045e-10,
}

// mills returns exp(a²/2)·Φ(−a), for a finite a ≥ 0.
func mills(a float64) float64 { return polynomial((a-5)/(a+5), millsSeries) / (a + 1) }

// bellOf returns exp(−a²/2) for a ≥ 0, without the error of rounding a².
func bellOf(a float64) float64 {
	a = atMost(a, 39)
	half := a * -0.5
	exponent := float64(half * a)
	return longExp(exponent, math.FMA(half, a, -exponent))
}

// NormalCDFOf returns Φ(z), the probability that a standard normal draw is below z.
//
//kish:vector NormalCDF
func NormalCDFOf(z float64) float64 {
	a := atMost(math.Abs(z), 39)
	tail := float64(bellOf(a) * mills(a))
	if z > 0 {
		return 1 - tail
	}
	return tail
}

// LogNormalCDFOf returns ln Φ(z), to full precision in both tails.
//
//kish:vector LogNormalCDF
func LogNormalCDFOf(z float64) float64 {
	a := atMost(math.Abs(z), 1e200)
	product, rest := mills(a), float64(a*-0.5*a)
	if z > 0 {
		tail := float64(bellOf(a) * product)
		product = 1 - tail
		rest = (1 - product - tail) / product
	}
	return plainLog(product) + rest
}

// Φ⁻¹(p)/(2p − 1) in w − 3, for w = −ln(4p(1 − p)) ≤ 6; and beyond, to seven digits, −Φ⁻¹(p)·v in v = 1/√(−ln p).
var (
	quantileSeries = []float64{
		2.2960351246249897, 0.34171699465347455, -0.008114948652276967, -0.0011825396095249017, 0.00027585837047855335,
		-1.7983737330271173e-05, -2.4720482691269095e-06, 6.363754512915423e-07, -3.350092067998774e-08, -7.731728914248283e-09,
		1.5709061813179087e-09, -4.4455877372289474e-11, -2.4506704212159386e-11, 3.820810799241419e-12, 8.847903098302591e-15,
		-7.559512173560418e-14, 8.952390541084394e-15, 4.7948847846672745e-16, -2.2886192635431333e-16, 1.105007807969905e-17,
		2.839314959184629e-18, -2.3611267541476746e-19, -1.3485555694052369e-20,
	}
	farQuantileSeries = []float64{
		1.414376164123052, -0.023743633722693086, -3.0574122592160187, 11.266701805936329, -55.49019028208234,
		223.15602981900292, -635.2262267742105, 1179.1523907058645, -1272.1873483610698, 603.1200083893052,
	}
)

// NormalQuantileOf returns Φ⁻¹(p). The variable of its main polynomial is that of Giles (2011).
//
//kish:vector NormalQuantile
func NormalQuantileOf(p float64) float64 {
	tail := atMost(p, 1-p)
	if !(tail >= 0.00063) {
		return math.Copysign(farQuantile(LogOf(tail)), p-0.5)
	}
	return float64(math.FMA(p, 2, -1) * polynomial(-3-plainLog(4*math.FMA(-tail, tail, tail)), quantileSeries))
}

// farQuantile solves ln Φ(−a) = logTail, by one step of Halley's method.
func farQuantile(logTail float64) float64 {
	root := math.Sqrt(-logTail)
	if root > huge {
		return root
	}
	a := float64(root * polynomial(1/root, farQuantileSeries))
	ratio := mills(a)
	miss := math.FMA(a*-0.5, a, -logTail) + plainLog(ratio)
	step := float64(miss * ratio * (math.Sqrt2 * math.SqrtPi))
	return math.FMA(step, math.FMA(math.FMA(step, a, -miss), 0.5, 1), a)
}

// WrappedExcessOf returns what winding a normal distribution round the circle adds to its log
// density, at a distance r in [−π, π] from the mean.
//
//kish:vector WrappedExcess
func WrappedExcessOf(r, sd float64) float64 {
	r = math.Abs(r)
	excess, variance := 0.0, sd*sd
	if 2*math.Pi*(math.Pi-r) < 40*variance { // or else every other turn is lost in rounding
		// Turn k on either side adds aᵏ·(ab)^(k(k−1)/2), or the same with a and b swapped.
		rate := -2 * math.Pi / variance
		a, b := plainExp(atLeast(rate*(math.Pi-r), -50)), plainExp(atLeast(rate*(math.Pi+r), -50))
		q := a * b
		sum, rest := math.FMA(a*a*q, math.FMA(a*q, q, 1), a)+math.FMA(b*b*q, math.FMA(b*q, q, 1), b)+1, 0.0
		if variance > 4 { // the Fourier series is now shorter
			t := plainExp(atLeast(variance*-0.5, -40))
			sine, _ := turned(0, r*0.25)
			half := math.FMA(-2*sine, sine, 1)
			c1 := math.FMA(2*half, half, -1)
			c2 := math.FMA(2*c1, c1, -1)
			t3 := t * t * t
			waves := math.FMA(math.FMA(2*c2, c2, -1), t3*t3*t, math.FMA(2*c1, c2, -c1))
			waves = math.FMA(math.FMA(waves, t3*t*t, c2), t3, c1)
			sum, rest = math.FMA(2*t, waves, 1)*sd, float64(r*r*0.5/variance)-logSqrt2Pi
		}
		excess = plainLog(sum) + rest
	}
	return excess
}

// NormalBelowOf returns P(X ≤ x) for a normal X, which may be a point mass.
//
//kish:vector NormalBelow
func NormalBelowOf(x, mean, sd float64) float64 {
	z := (x - mean) / math.Abs(sd)
	if sd == 0 && x == mean {
		z = math.Inf(1)
	}
	if sd < 0 {
		z = math.NaN()
	}
	return NormalCDFOf(z)
}
