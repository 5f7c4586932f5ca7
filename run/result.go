package run

import (
	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

// levels are the quantiles of every summary.
var levels = []float64{0.05, 0.5, 0.95}

// An Estimate is what a run has found of one row.
type Estimate struct {
	Group  string // the key of its series, if there are many
	Row    series.Row
	Checks []smc.Check // from before the step; empty unless asked for, or if the row could not be predicted
	Report smc.Report
	State  []smc.Summary // with the quantiles at 5%, 50% and 95%
}

// A Result sums up a run, and the earlier ones that its checkpoint holds.
//
// With series.Options.By it pools the series, each of which has its own in Groups. It then has
// the first one's Series, and no State or Forecast. None of them keeps its Filter.
type Result struct {
	Group  string    // the key of the series
	Groups []*Result // in the order of their first lines

	Series   *catalog.Series                // the model with its parameters, and the columns chosen
	Filter   *smc.Filter[float64, lang.Row] // at the last row, and at the parameters' values
	Settings Settings                       // with the defaults filled in

	LogLikelihood   float64
	LogLikelihoodSE float64       // the Monte Carlo error
	State           []smc.Summary // at the last row
	ESS             ESS
	Errors          Errors
	Checks          Checks
	Verdict         Verdict
	Forecast        []Forecast
	Smoother        Smoothed
	Inference       smc.Inference
	Draws           int // of the parameters, over which it averages; 0 if they are taken as known
	Rescued         int // rows that were done again
	Skipped, Gated  int // rows taken as missing
	Resumed         int // rows that the checkpoint had
}

// A collector sees each row's estimate, and keeps what it needs in fields that a checkpoint
// can hold as JSON.
type collector interface {
	collect(r *runner, e *Estimate)
}
