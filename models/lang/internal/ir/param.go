package ir

import (
	"fmt"
	"math"
	"strings"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A Param is a parameter of a model.
type Param struct {
	Name      syntax.Name
	Default   float64
	Support   Support
	Prior     *Prior
	Initial   bool // only the first draw reads it
	Discrete  bool // it sets a number of repeats or of trials
	Sizing    bool // it sets the size of an array, so the graph holds for its Default alone
	PerSeries bool // each series has its own
}

// A Support is the values that a parameter may take.
type Support struct {
	Low, High             float64
	LowClosed, HighClosed bool
}

// Holds reports whether v is in the support.
func (s Support) Holds(v float64) bool {
	return (v > s.Low || s.LowClosed && v == s.Low) && (v < s.High || s.HighClosed && v == s.High)
}

// IsBounded reports whether either end is finite.
func (s Support) IsBounded() bool { return !math.IsInf(s.Low, -1) || !math.IsInf(s.High, 1) }

func (s Support) String() string {
	open, shut := "(", ")"
	if s.LowClosed {
		open = "["
	}
	if s.HighClosed {
		shut = "]"
	}
	return fmt.Sprintf("%s%s, %s%s", open, Number(s.Low), Number(s.High), shut)
}

// Number writes v as the language does.
func Number(v float64) string {
	switch {
	case math.IsInf(v, 1):
		return "inf"
	case math.IsInf(v, -1):
		return "-inf"
	}
	return fmt.Sprint(v)
}

// A Prior is a continuous distribution with constant arguments.
type Prior struct {
	Family *dist.Family
	Args   dist.Args
}

// LogProb returns the log density at x.
func (p *Prior) LogProb(x float64) float64 {
	if p.Family == dist.WrappedNormal && math.Abs(x) > math.Pi {
		return math.Inf(-1)
	}
	return p.Family.LogDensity(x, p.Args)
}

// Quantile returns the value below which the prior has that much mass, or NaN outside [0, 1].
func (p *Prior) Quantile(mass float64) float64 {
	if !(mass >= 0 && mass <= 1) {
		return math.NaN()
	}
	return p.Family.Quantile(mass, p.Args)
}

func (p *Prior) String() string {
	args := make([]string, len(p.Family.Params))
	for k := range args {
		args[k] = Number(p.Args[k])
	}
	return p.Family.Name + "(" + strings.Join(args, ", ") + ")"
}
