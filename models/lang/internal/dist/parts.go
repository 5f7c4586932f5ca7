package dist

import "math"

// These are what the distributions of several values, or of many arguments, are made of. They
// have those distributions' names, for messages.
var (
	ExitShare        = renamed(binomial, "exits", Param{"number", Count}, Param{"probability", Range{0, 1, false, "between 0 and 1, so no rate or time may be negative"}})
	MultinomialShare = renamed(binomial, "multinomial", Param{"trials", Count}, Param{"probability", Range{0, 1, false, "between 0 and 1, so no weight may be negative"}})
	Window           = renamed(uniform, "truncated", Param{"least mass", notNegative}, Param{"mass between the ends", Range{positive.Low, huge, false, "positive, with good arguments inside"}})
	GammaNoise       = renamed(gamma, "gamma_noise", Param{"time over variance", notNegative}, Param{"inverse variance", toInfinity})
)

// Lot returns the draw that picks one of the weights of the named distribution: a uniform one
// between 0 and their sum.
func Lot(name string) *Family {
	weights := positive
	weights.Words = "finite and positive, with no weight negative"
	return renamed(uniform, name, Param{"least weight", notNegative}, Param{"sum of the weights", weights})
}

func renamed(f *Family, name string, params ...Param) *Family {
	copied := *f
	copied.Name, copied.Params = name, params
	return &copied
}

// Rest returns arguments at which all the mass is at 0. A draw that is not wanted takes them, and
// so cannot fail.
func (f *Family) Rest() (a Args) {
	for _, a = range []Args{{}, {0, 1}, {1}, {0, 1, 1}, {minusInf}, {math.Inf(1)}} {
		if at, isPoint := f.point(a); isPoint && at == 0 && f.Bad(a) < 0 {
			break
		}
	}
	return a
}
