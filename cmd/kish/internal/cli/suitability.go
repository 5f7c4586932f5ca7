package cli

import (
	"cmp"
	"math"
	"slices"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/series"
)

// scaleLocalLevel takes the defaults, and the scale of the priors, from the first rows.
func scaleLocalLevel(j *job) error {
	y := make([]float64, len(j.head))
	for i, row := range j.head {
		y[i] = row.Values[0]
	}
	scaled, err := models.DefaultLocalLevel(y)
	switch unset := j.unset(); {
	case err == nil:
		j.model.params = scaled.Parameters()
		for _, p := range j.model.params {
			j.setDefault(p.Name, p.Value)
		}
	case unset != "" && j.live:
		return ui.Usagef("the defaults of local-level are scaled from the first 100 rows of a file, which a pipe cannot wait for; give %s", unset)
	case unset != "":
		return cmp.Or(j.headErr, ui.Usagef("the defaults of local-level cannot be scaled from %s, whose first rows are constant, empty or too few; give %s",
			j.data.Table().Name(), unset))
	default:
		j.model.params = models.LocalLevel{LevelSD: j.value("level_sd"), ObsSD: j.value("obs_sd")}.Parameters()
	}
	return nil
}

// reviewReturns catches what would give sv a wrong answer with a healthy ESS.
func reviewReturns(j *job) {
	const (
		enough       = 10 // values: so many returns are seldom all positive
		tooSmall     = 0.1
		tooManyZeros = 0.05
	)
	s, name := j.data.State(), j.data.Columns()[0]
	if s.Present < enough {
		return
	}
	size, expected := math.Sqrt(float64(s.Squares)/float64(s.Present)), math.Exp(j.value("mu")/2)
	switch {
	case s.Negatives == 0 && s.Zeros < s.Present/2 && !j.flags.returns:
		j.app.Warn("prices", "column %s is never negative, so it looks like prices, but sv needs returns in percent; give --returns", name)
	case size < tooSmall*expected && size > 0 && j.flags.returns:
		j.app.Warn("fractions", "the returns are about %s%%, far below the %s%% that mu implies; give -p mu=%.1f", words.Short(size), words.Short(expected), 2*math.Log(size))
	case size < tooSmall*expected && size > 0:
		j.app.Warn("fractions", "column %s is about %s in size, so it looks like fractions, but sv's defaults and priors are for percent; "+
			"multiply it by 100, or give prices with --returns", name, words.Short(size))
	}
	if share := float64(s.Zeros) / float64(s.Present); share > tooManyZeros {
		j.app.Warn("zeros", "%.1f%% of the returns are exactly 0, which pulls the volatility down and makes the likelihood unbounded at large sigma; "+
			"leave out the days without trading", 100*share)
	}
}

// reviewBearings catches degrees, which wrapping would turn into nonsense without an error.
func reviewBearings(j *job) {
	if slices.ContainsFunc(j.head, func(r series.Row) bool { return math.Abs(r.Values[0]) > 2*math.Pi+1 }) {
		j.app.Warn("degrees", "column %s goes beyond 2π, so it looks like degrees; bearings needs radians, anticlockwise from the x axis",
			j.data.Columns()[0])
	}
}

// reviewRows warns of what the times and gaps of the rows so far suggest.
func (j *job) reviewRows() {
	const (
		uneven   = 1.25      // Months differ by less.
		wholeDay = 23 * 3600 // The day on which clocks go forward.
	)
	s := j.data.State()
	least, most := j.data.RangeDT()
	switch {
	case !j.model.usesTime && most > uneven*least:
		j.app.Warn("uneven", "the rows are uneven, from %s to %s apart, but %s takes one step a row",
			words.Short(least), j.withUnit(most), j.model.name)
	case j.model.usesTime && j.data.MedianDT() == 0:
		j.app.Warn("same time", "most rows have the same %s as the row before, so %s does not move between them; if that is wrong, see --time",
			j.data.TimeName(), j.model.name)
	case j.model.usesTime && j.data.HasDates() && j.flags.timeUnit == "" && j.data.Unit() == "seconds" && least >= wholeDay:
		j.app.Warn("seconds", "the rows are days apart, but dates with a clock count in seconds; give --time-unit days if the parameters are per day")
	}
	if s.Present == 0 && len(j.model.observed) > 0 {
		j.app.Warn("unobserved", "every observation is missing, so the estimates come from the model alone")
	} else if len(j.head) > 1 && len(j.model.observed) > 1 {
		for k, name := range j.data.Columns()[:len(j.model.observed)] {
			if !slices.ContainsFunc(j.head, func(r series.Row) bool { return !math.IsNaN(r.Values[k]) }) {
				j.app.Warn("empty "+name, "column %s has no value in the first %s; if it is the wrong one, see --column", name, words.Plural(len(j.head), "row"))
			}
		}
	}
	if j.model.review != nil {
		j.model.review(j)
	}
}
