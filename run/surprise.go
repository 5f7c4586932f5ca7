package run

import (
	"math"

	"github.com/kish-smc/kish/internal/words"
)

// A surpriseWatch warns of a row that the model all but rules out. An exact or rescued filter
// takes such a row in its stride, and gives the right answer to what may be the wrong question.
type surpriseWatch struct {
	Typical float64 `json:"typical"` // a running mean of the log-likelihood of one number
	Rows    float64 `json:"rows"`
}

func (s *surpriseWatch) collect(r *runner, e *Estimate) {
	const far = 8 * 8 / 2 // as a normal number 8 sd out
	var present float64
	for _, v := range e.Row.Values[:len(r.data.Text.Measured())] {
		if !math.IsNaN(v) {
			present++
		}
	}
	if present == 0 || e.Report.LogLikelihood == 0 { // or it was gated or skipped
		return
	}
	shortfall := present*s.Typical - e.Report.LogLikelihood
	if s.Rows > 0 && shortfall > far+2*present && e.Report.Reliable {
		cure := "--gate"
		if r.data.Text.HasPosition() {
			cure = "kish track or --gate"
		}
		r.Rows.Warn("surprise", "the measurement at %s is as unlikely as one %s standard deviations from its prediction; "+
			"if it is wild, %s leaves it out, and if not, the model allows too little noise there", r.data.Rows.Where(e.Row), words.Short(math.Round(math.Sqrt(2*shortfall))), cure)
	}
	if s.Rows++; s.Rows > 1 {
		shortfall = min(shortfall, far)
	}
	s.Typical -= shortfall / present / min(s.Rows, 20)
}
