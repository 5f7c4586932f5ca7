// Package run takes a model through a table of one series or many, as the kish command does: it filters,
// smooths, forecasts, checks and simulates, keeps checkpoints, and writes the table of estimates.
//
// Options are named after the command's flags, and messages speak of them by those names.
// The command's default seed is 1.
package run

import (
	"cmp"
	"io"
	"math"
	"slices"
	"time"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/table"
)

// Settings choose a filter. By default it solves what it can exactly, and rescues rows that
// would collapse. Another Proposal, a Resampler or a Threshold makes it a plain particle filter.
type Settings struct {
	// Particles is by default 10,000, and then a rescue may use more for a few rows.
	Particles int
	Seed      uint64
	Workers   int      // by default all cores; it never changes a result
	Proposal  string   // one of [Proposals]
	Resampler string   // the name of a resample.Scheme; by default systematic
	Threshold *float64 // the fraction of the particles below which ESS calls for resampling; by default 0.5
	Gate      float64  // takes as missing a measurement so many standard deviations away; 0 is no gate
}

// The proposals.
const (
	Auto      = "auto"
	Bootstrap = "bootstrap"
	Optimal   = "optimal"
	Auxiliary = "auxiliary"
)

// Proposals lists the values of [Settings.Proposal].
func Proposals() []string { return []string{Auto, Bootstrap, Optimal, Auxiliary} }

const defaultParticles = 10_000

// For returns the settings with their defaults for a series filled in. They are then for
// reading: given again, the Resampler and Threshold would ask for a plain filter.
func (s Settings) For(data *catalog.Series) Settings {
	if s.Proposal == "" || s.Proposal == Auto {
		if s.Proposal = Auto; s.Resampler != "" || s.Threshold != nil {
			s.Proposal = cmp.Or(data.Proposal, Bootstrap)
		}
	}
	s.Particles = cmp.Or(s.Particles, defaultParticles)
	s.Resampler, s.Threshold = cmp.Or(s.Resampler, resample.Systematic.String()), cmp.Or(s.Threshold, new(0.5))
	return s
}

// options returns filled-in settings as package smc takes them.
func (s Settings) options() ([]smc.Option, error) {
	scheme := slices.IndexFunc(resample.Schemes(), func(r resample.Scheme) bool { return r.String() == s.Resampler })
	switch {
	case scheme < 0:
		return nil, usage.Errorf("unknown resampler %q; the choices are %v", s.Resampler, resample.Schemes())
	case !slices.Contains(Proposals(), s.Proposal):
		return nil, usage.Unknown("proposal", s.Proposal, Proposals())
	case !(*s.Threshold >= 0 && *s.Threshold <= 1):
		return nil, usage.Errorf("--threshold is %v; give a fraction of the particles, from 0 (never resample) to 1 (always)", *s.Threshold)
	case !(s.Gate >= 0) || math.IsInf(s.Gate, 1):
		return nil, usage.Errorf("--gate is %v; give a number of standard deviations, such as 5", s.Gate)
	}
	options := []smc.Option{smc.WithSeed(s.Seed), smc.WithWorkers(s.Workers), smc.WithGate(s.Gate)}
	if s.Proposal != Auto {
		options = append(options, smc.WithThreshold(*s.Threshold), smc.WithResampler(resample.Schemes()[scheme]))
	}
	switch s.Proposal {
	case Optimal:
		options = append(options, smc.WithProposal())
	case Auxiliary:
		options = append(options, smc.WithLookAhead())
	}
	return options, nil
}

// Options are all that a run of [Filter] can be asked for. The zero value filters.
type Options struct {
	Settings
	// Rows say how to read the table. Their Warn gets all the run's warnings, and their Skip
	// also takes as missing a row that no particle can explain.
	Rows series.Options

	Replicates int        // filters to run in all, for the error of the log-likelihood
	Forecast   int        // rows to predict past the last
	Check      bool       // compares each measurement with its prediction
	Smooth     *Smoothing // has each estimate use later rows too

	// Draws is how many of the model's draws the state, checks and forecasts average over: by
	// default 200, or [NoDraws]. The likelihood and the ESS are those at the parameters' values.
	Draws int

	// Checkpoint is a file in which the filter is saved, and from which it goes on. By default
	// that is every second, or less often if saving is slow.
	Checkpoint      string
	CheckpointEvery time.Duration

	Out      Output
	Each     func(Estimate)                      // gets each row's estimate, valid until it returns, in the order of Out
	Progress func(work string, fraction float64) // is told how far "filtering" or "smoothing" is
}

// An Output is where a table goes: to a file, or else to a stream. The zero value is nowhere.
type Output struct {
	Path   string
	Writer io.Writer
	Format table.Format
}

func (o Output) wanted() bool { return o.Path != "" || o.Writer != nil }

func (o *Options) check() error {
	switch {
	case o.Checkpoint != "" && store.IsPipe(o.Checkpoint):
		return usage.Errorf("--checkpoint needs an ordinary file")
	case o.Checkpoint != "" && (o.Replicates > 1 || o.Smooth != nil):
		return usage.Errorf("--checkpoint holds one filter, so it cannot go with --replicates or a smoother")
	case o.CheckpointEvery < 0 || o.CheckpointEvery > 0 && o.Checkpoint == "":
		return usage.Errorf("--checkpoint-every needs a positive time, and --checkpoint")
	}
	if o.Replicates = max(o.Replicates, 1); o.Rows.Warn == nil {
		o.Rows.Warn = func(string, string, ...any) {}
	}
	if o.Progress == nil {
		o.Progress = func(string, float64) {}
	}
	_, err := o.For(new(catalog.Series)).options()
	return err
}
