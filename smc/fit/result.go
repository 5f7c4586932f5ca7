package fit

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/kish-smc/kish/smc"
)

// Result is the outcome of a fit. A figure that does not apply to the method, or that
// there are too few draws for, is NaN.
type Result struct {
	Method Method
	// Inference is how much of the state the likelihood samples.
	Inference smc.Inference
	// Complete is false if any unit was missing or unfinished.
	Complete bool
	// Parameters are all those of the problem. For the estimated ones Value is now the
	// estimate, and with IF2 Box is the one searched.
	Parameters []Parameter
	// Estimates are the estimated parameters, in order. Draws and paths have these columns.
	Estimates []Estimate
	// Chains holds the chains or SMC² runs that have draws.
	Chains []Chain
	// Searches holds IF2's starts.
	Searches []Search
	// LogLikelihood is that at IF2's estimate, from replicated filters, with its standard error.
	LogLikelihood, LogLikelihoodSE float64
	// LogEvidence is the log marginal likelihood from SMC². Its standard error comes from
	// the spread between runs.
	LogEvidence, LogEvidenceSE float64
	// Profile is nil unless one was asked for.
	Profile  *Profile
	Failures Failures
	Warnings []Warning
}

// Estimate summarises one parameter. IF2 gives only Value.
type Estimate struct {
	Name string
	// Value is the posterior mean, or the maximum-likelihood estimate.
	Value float64
	// SD is the posterior sd, and MCSE the Monte Carlo standard error of the mean.
	SD, MCSE float64
	// Q05, Q50 and Q95 are posterior quantiles.
	Q05, Q50, Q95 float64
	// RHat, BulkESS and TailESS are as the functions of those names.
	RHat, BulkESS, TailESS float64
}

// Chain is one Markov chain after its warm-up, or one run of SMC².
type Chain struct {
	Index int
	// Draws[i][k] is draw i of Result.Estimates[k].
	Draws [][]float64
	// Particles is the size of the filter, away from any outlier.
	Particles int
	// Twisted says that they were steered by the whole series: see smc.Twist.
	Twisted bool
	// Acceptance is the fraction of proposals accepted; for SMC², in its last moves.
	Acceptance float64
	// LogLikelihoodSD is the filter's noise, measured during warm-up.
	LogLikelihoodSD float64
	// LogEvidence is an SMC² run's own estimate.
	LogEvidence float64
}

// Search is one start of IF2.
type Search struct {
	Index int
	// Path holds the start, and then the mean of the swarm in each pass.
	Path [][]float64
	// PathLogLikelihood is that of the perturbed model in each pass; NaN for the start, and
	// for a pass that failed.
	PathLogLikelihood []float64
	// Values is the estimate: the mean of the last quarter of Path.
	Values []float64
	// LogLikelihood is that at Values, with its standard error; NaN while unfinished.
	LogLikelihood, LogLikelihoodSE float64
}

// Profile is a profile likelihood.
type Profile struct {
	Name string
	// Points are in rising order of value.
	Points []ProfilePoint
	// Interval is a 95% confidence interval, widened for Monte Carlo error. An end is
	// infinite if the points do not reach it, and both are NaN with fewer than five points.
	Interval Interval
	// Cutoff is the smoothed log-likelihood at the interval's ends.
	Cutoff float64
}

// ProfilePoint is the highest log-likelihood found with one parameter held at Value.
type ProfilePoint struct {
	Value, LogLikelihood, LogLikelihoodSE float64
	// Smoothed is the curve that the interval is read from, at Value.
	Smoothed float64
}

// Failures counts the proposals that were rejected outright, warm-up included. For IF2
// it counts the passes and final filters that met each failure.
type Failures struct {
	Prior         int // the prior's density was 0
	Model         int // the model refused the values, or failed while it ran
	ZeroWeights   int // no particle could explain a row
	BadLikelihood int // a log-likelihood was NaN or +Inf
}

// Warning is a reason to doubt a result.
type Warning struct {
	Kind WarningKind
	// Parameter is the one concerned, if any, and Steps the rows, counted from 0.
	Parameter string
	Steps     []int
	// Message says in plain words what is wrong, and what to do.
	Message string
}

// String returns the message.
func (w Warning) String() string { return w.Message }

// WarningKind says what a warning is about. Later releases may add kinds.
type WarningKind string

// The kinds of warning.
const (
	WarnIncomplete WarningKind = "incomplete" // units are missing or unfinished
	WarnMixing     WarningKind = "mixing"     // chains or starts disagree, or draws are too few
	WarnParticles  WarningKind = "particles"  // the log-likelihood is too noisy
	WarnEdge       WarningKind = "edge"       // an estimate is at the edge of its prior or box
	WarnFailures   WarningKind = "failures"   // the model or the filter failed at some values
	WarnProfile    WarningKind = "profile"    // the profile does not settle the interval
)

func (r *Result) warn(w Warning, format string, args ...any) {
	w.Message = fmt.Sprintf(format, args...)
	r.Warnings = append(r.Warnings, w)
}

// Estimate returns the estimate with a name, and whether there is one.
func (r *Result) Estimate(name string) (Estimate, bool) {
	if k := r.column(name); k >= 0 {
		return r.Estimates[k], true
	}
	return Estimate{}, false
}

func (r *Result) column(name string) int {
	return slices.IndexFunc(r.Estimates, func(e Estimate) bool { return e.Name == name })
}

// Draws returns a copy of one parameter's draws, a slice for each chain. It returns nil
// if that parameter has none.
func (r *Result) Draws(name string) [][]float64 {
	k := r.column(name)
	if k < 0 {
		return nil
	}
	var chains [][]float64
	for _, chain := range r.Chains {
		draws := make([]float64, len(chain.Draws))
		for i, draw := range chain.Draws {
			draws[i] = draw[k]
		}
		chains = append(chains, draws)
	}
	return chains
}

// WriteCSV writes the draws in full precision, under the header chain, draw and the
// parameters' names. Chains and draws count from 1. IF2 has no draws, which is an error.
func (r *Result) WriteCSV(w io.Writer) error {
	if len(r.Chains) == 0 {
		return errors.New("the fit has no draws to write")
	}
	out := csv.NewWriter(w) // It keeps the first error for the end.
	row := []string{"chain", "draw"}
	for _, e := range r.Estimates {
		row = append(row, e.Name)
	}
	_ = out.Write(row)
	for _, chain := range r.Chains {
		for i, draw := range chain.Draws {
			row = append(row[:0], strconv.Itoa(chain.Index+1), strconv.Itoa(i+1))
			for _, v := range draw {
				row = append(row, strconv.FormatFloat(v, 'g', -1, 64))
			}
			_ = out.Write(row)
		}
	}
	out.Flush()
	return out.Error()
}
