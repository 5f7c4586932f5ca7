package catalog

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
)

// scaleLocalLevel takes the defaults, and the scale of the priors, from the first rows.
func scaleLocalLevel(s *Series) error {
	y := make([]float64, len(s.head))
	for i, row := range s.head {
		y[i] = row.Values[0]
	}
	scaled, err := models.DefaultLocalLevel(y)
	switch unset := s.unset(); {
	case err == nil:
		s.setPriors(scaled.Parameters())
		for _, p := range scaled.Parameters() {
			s.setDefault(p.Name, p.Value)
		}
	case unset != "" && s.Rows.Table().Live():
		return usage.Errorf("the defaults of local-level are scaled from the first 100 rows of a file, which a pipe cannot wait for; give %s", unset)
	case unset != "" && s.Rows.By() != "" && s.startAtFirst(y):
	case unset != "":
		return cmp.Or(s.headErr, usage.Errorf("the defaults of local-level cannot be scaled from %s, whose first rows are constant, empty or too few; give %s",
			s.Rows.Name(), unset))
	default:
		s.setPriors(models.LocalLevel{LevelSD: s.parameter("level_sd").Value, ObsSD: s.parameter("obs_sd").Value}.Parameters())
	}
	return nil
}

// scaleStructural takes its scale from the changes between the first rows. A pipe keeps the defaults.
func scaleStructural(s *Series) error {
	y := make([]float64, len(s.head))
	for i, row := range s.head {
		y[i] = row.Values[0]
	}
	if rough, err := models.DefaultLocalLevel(y); err == nil {
		change := rough.X0SD / 3
		s.setDefault("x0", rough.X0)
		s.setDefault("x0_sd", 10*change)
		for name, share := range map[string]float64{"level_sd": 0.1, "slope_sd": 0.01, "season_sd": 0.05, "obs_sd": 0.5} {
			s.setDefault(name, share*change)
			s.parameter(name).Prior, _ = lang.ParsePrior(fmt.Sprintf("halfnormal(%.2g)", min(10*share, 2)*change)) // The scale is positive.
		}
	}
	return nil
}

// startAtFirst gives a first state to one of many series that is too short to scale, if the noise
// is known. The spread is the one that a longer series would show.
func (s *Series) startAtFirst(y []float64) bool {
	spread := math.Hypot(s.parameter("level_sd").Value, math.Sqrt2*s.parameter("obs_sd").Value)
	first := slices.IndexFunc(y, func(v float64) bool { return !math.IsNaN(v) })
	if first < 0 || math.IsNaN(spread) {
		return false
	}
	s.setDefault("x0", y[first])
	s.setDefault("x0_sd", 3*spread)
	return true
}

// reviewReturns catches what would give sv a wrong answer with a healthy ESS.
func reviewReturns(s *Series) {
	const (
		enough       = 10 // values: so many returns are seldom all positive
		tooSmall     = 0.1
		tooManyZeros = 0.05
	)
	seen, name := s.Rows.State(), s.Rows.Columns()[0]
	if seen.Present < enough {
		return
	}
	size, expected := seen.RootMeanSquare(), math.Exp(s.parameter("mu").Value/2)
	switch {
	case seen.Negatives == 0 && seen.Zeros < seen.Present/2 && !s.options.Returns:
		s.options.Warn("prices", "column %s is never negative, so it looks like prices, but sv needs returns in percent; give --returns", name)
	case size < tooSmall*expected && size > 0 && s.options.Returns:
		s.options.Warn("fractions", "the returns are about %s%%, far below the %s%% that mu implies; give -p mu=%.1f", words.Short(size), words.Short(expected), 2*math.Log(size))
	case size < tooSmall*expected && size > 0:
		s.options.Warn("fractions", "column %s is about %s in size, so it looks like fractions, but sv's defaults and priors are for percent; "+
			"multiply it by 100, or give prices with --returns", name, words.Short(size))
	}
	if share := float64(seen.Zeros) / float64(seen.Present); share > tooManyZeros {
		s.options.Warn("zeros", "%.1f%% of the returns are exactly 0, which pulls the volatility down and makes the likelihood unbounded at large sigma; "+
			"leave out the days without trading", 100*share)
	}
}

// reviewBearings catches degrees, which wrapping would turn into nonsense without an error.
func reviewBearings(s *Series) {
	if slices.ContainsFunc(s.head, func(r series.Row) bool { return math.Abs(r.Values[0]) > 2*math.Pi+1 }) {
		s.options.Warn("degrees", "column %s goes beyond 2π, so it looks like degrees; bearings needs radians, anticlockwise from the x axis",
			s.Rows.Columns()[0])
	}
}

// review warns, once, of what the times and gaps of the rows so far suggest.
func (s *Series) review() {
	const wholeDay = 23 * 3600 // The day on which clocks go forward.
	if s.reviewed {
		return
	}
	s.reviewed = true
	seen := s.Rows.State()
	least, most := s.Rows.RangeDT()
	switch {
	case s.Rows.Uneven() && s.Needs().OneStepARow():
		hint := ""
		if least == 0 && s.Rows.By() != "" {
			hint = "; if it takes a further column to tell the series apart, list that too in --by"
		}
		s.options.Warn("uneven", "the rows are uneven, from %s to %s apart, but %s takes one step a row%s",
			words.Short(least), s.Rows.WithUnit(most), s.Name, hint)
	case s.Text.UsesTime() && s.Rows.MedianDT() == 0 && s.Track.Rate == 0:
		s.options.Warn("same time", "most rows have the same %s as the row before, so %s does not move between them; if that is wrong, see --time",
			s.Rows.TimeName(), s.Name)
	case s.Text.UsesTime() && s.Rows.HasDates() && s.options.TimeUnit == "" && s.Rows.Unit() == "seconds" && least >= wholeDay:
		s.options.Warn("seconds", "the rows are days apart, but dates with a clock count in seconds; give --time-unit days if the parameters are per day")
	}
	if seen.Present == 0 && len(s.Observed()) > 0 {
		s.options.Warn("unobserved", "every observation is missing, so the estimates come from the model alone")
	} else if len(s.head) > 1 && len(s.Observed()) > 1 {
		for k, name := range s.Rows.Columns()[:len(s.Observed())] {
			if !slices.ContainsFunc(s.head, func(r series.Row) bool { return !math.IsNaN(r.Values[k]) }) {
				s.options.Warn("empty "+name, "column %s has no value in the first %s; if it is the wrong one, see --column", name, words.Plural(len(s.head), "row"))
			}
		}
	}
	if s.entry.review != nil {
		s.entry.review(s)
	}
}

// reviewRates catches an epidemic that is too fast for its unit of time, as influenza is in weeks.
func reviewRates(s *Series) {
	const fastest = 4
	if rate := max(s.parameter("beta").Value, s.parameter("gamma").Value); rate > fastest && s.parameter("substeps").Value == 0 {
		s.options.Warn("rates", "a rate of %s is too fast for the three substeps that sir takes in a unit of time; "+
			"count time in a shorter unit, such as days, or give -p substeps=%.0f", words.Short(rate), math.Ceil(20*rate))
	}
}
