package fit

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/kish-smc/kish/internal/parallel"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/internal/sampler"
	"github.com/kish-smc/kish/smc/random"
)

var smc2Method = method{
	name:   "smc2",
	Traits: Traits{Unit: "run", Evidence: true},
	uses:   []string{"Warmup", "MaxParticles", "Filter"},
	defaults: func(_, rows int) Options {
		return Options{Iterations: 2000, Warmup: 400, MaxParticles: min(particleCap(rows), 4000)}
	},
	settle: (*Parameter).forSampling,
	check: func(p *Plan) error {
		if n := p.options.Iterations; n < 10 || n > maxPopulation {
			return badSettings("SMC² needs from 10 to %d parameter particles (iterations), not %d", maxPopulation, n)
		}
		return nil
	},
	held:         func(p *Plan) float64 { return float64(p.options.Iterations) },
	newAlgorithm: func(u *Unit) algorithm { return &smc2{Unit: u, smc2State: &u.state.SMC2, pilot: newPMMH(u, false)} },
	report:       posterior{smc2Figures, "no run has reached the end of the data", "run more iterations"}.report,
}

func smc2Figures(u *Unit) Chain {
	c, population := pmmhFigures(u), &u.state.SMC2.Population
	c.Acceptance, c.LogEvidence = population.Score.Acceptance(), population.LogEvidence
	return c
}

// smc2 is SMC² (Chopin, Jacob and Papaspiliopoulos 2013): a weighted sample of parameter
// values, each with its own filter, takes in the data row by row. When its ESS would fall
// below half, it is resampled and moved by PMMH steps on the rows so far.
//
// A row that would cost more ESS than that comes in by tempering (Duan and Fulop 2015), so
// neither a vague prior nor an outlier collapses the sample. A short PMMH chain chooses the
// filters' size beforehand, since changing it on the way adds noise to the evidence.
type smc2 struct {
	*Unit
	*smc2State
	pilot   *pmmh
	filters []likelihood // one for each member
	spare   []likelihood // one for each worker, to try proposals in
	batch   int          // members to move at a time
}

type smc2State struct {
	Population sampler.Population // its Power is that of the newest row
	Members    []member
	Filters    [][]byte
	Rows       int // that the filters have seen
	Sweeps     int // of moves over the whole population, ever
	SweepsLeft int // at most, before the next row
	Moved      int // members, in this sweep
	Resampled  bool
	Finished   bool
}

// member is what SMC² knows of one point, besides its filter.
type member struct {
	Earlier, Newest float64 // log-likelihoods of the rows before the newest, and of that row
	Seed            uint64
}

func (m member) failed() bool { return math.IsInf(m.Newest, -1) }

const (
	essFraction   = 0.5
	maxSweeps     = 12
	maxPopulation = 1_000_000
)

func (s *smc2) progress() (done, total int) {
	// The last moves count as one more row.
	done, total = s.pilot.Iteration+s.Rows, s.plan.options.warmup()+s.plan.rows+1
	if s.Finished {
		done = total
	}
	return done, total
}

func (s *smc2) advance(ctx context.Context) error {
	switch {
	case s.pilot.Z == nil || s.pilot.tuningDue() || s.pilot.Iteration < s.plan.options.warmup():
		return s.pilot.advance(ctx)
	case s.Members == nil:
		s.drawFromPrior()
	case s.SweepsLeft > 0:
		s.moveSome()
	case s.Population.Power < 1:
		return s.takeInRow()
	case s.Rows < s.plan.rows:
		s.filterRow()
	case !s.Resampled: // so that the draws have equal weights
		return s.resample()
	default:
		for _, z := range s.Population.Points {
			s.state.Draws = append(s.state.Draws, s.space.Values(z))
		}
		s.Finished, s.Members, s.Population.Points, s.Population.LogWeights = true, nil, nil, nil
		s.filters, s.spare = nil, nil
	}
	return nil
}

func (s *smc2) newFilters(n int) []likelihood {
	filters := make([]likelihood, n)
	for i := range filters {
		filters[i] = s.plan.problem.newLikelihood(s.selection)
	}
	return filters
}

func (s *smc2) effort() effort { return effort{particles: s.pilot.Particles, workers: 1} }

// reset readies member i's filter for the first row.
func (s *smc2) reset(i int) error {
	return s.filters[i].reset(s.space.Values(s.Population.Points[i]), s.effort(), s.Members[i].Seed)
}

// fail gives member i a likelihood of zero, if err is not nil.
func (s *smc2) fail(i int, err error) {
	if err != nil {
		s.Members[i].Newest = math.Inf(-1)
		s.record(err, s.space.Values(s.Population.Points[i]))
	}
}

func (s *smc2) drawFromPrior() {
	r, n := s.rand(forStarting, 1), s.plan.options.Iterations
	s.Population = sampler.NewPopulation(s.space.Sample(n, r))
	s.Population.Power = 1
	s.Members, s.filters = make([]member, n), s.newFilters(n)
	for i := range s.Members {
		s.Members[i].Seed = r.Uint64()
		s.fail(i, s.reset(i))
	}
}

// filterRow steps every filter through the next row.
func (s *smc2) filterRow() {
	errs := make([]error, len(s.Members))
	parallel.Each(len(s.Members), s.workers, func(_, i int) {
		if m := &s.Members[i]; !m.failed() {
			report, err := s.filters[i].step(context.Background(), s.Rows)
			m.Earlier, m.Newest, errs[i] = m.Earlier+m.Newest, report.LogLikelihood, err
		}
	})
	for i, err := range errs {
		s.fail(i, err)
	}
	s.Rows++
	s.Population.Power, s.Resampled = 0, false
}

// takeInRow weighs the population by as much of the newest row as its ESS allows.
func (s *smc2) takeInRow() error {
	newest := make([]float64, len(s.Members))
	for i, m := range s.Members {
		newest[i] = m.Newest
	}
	if err := s.Population.Temper(newest, essFraction); err != nil {
		return fmt.Errorf("%s: the filter fails at all %d parameter values; check that row, or narrow the priors: %w",
			s.plan.rowName(s.Rows-1), len(newest), err)
	}
	if s.Resampled = false; s.Population.Power < 1 {
		return s.resample()
	}
	return nil
}

// resample leaves each survivor its filter, and copies it over those of the others.
func (s *smc2) resample() error {
	r := s.rand(forResampling, s.Sweeps)
	ancestors, err := s.Population.Resample(r)
	if err != nil {
		return err
	}
	filters := s.filters
	s.Members, s.filters = sampler.Gather(s.Members, ancestors), make([]likelihood, len(filters))
	for i, a := range ancestors {
		s.filters[i], filters[a] = filters[a], nil
	}
	for i := range s.filters {
		if s.filters[i] != nil {
			continue
		}
		for filters[0] == nil {
			filters = filters[1:]
		}
		s.filters[i], filters = filters[0], filters[1:]
		s.Members[i].Seed = r.Uint64()
		if err := s.reset(i); err != nil {
			return err
		}
		// Copies follow their original, since ancestors are in order.
		if err := s.filters[i].copyFrom(s.filters[i-1]); err != nil {
			return err
		}
	}
	s.Resampled, s.SweepsLeft = true, maxSweeps
	return nil
}

// outcome is the result of one member's PMMH step.
type outcome struct {
	move     sampler.Move
	accepted bool
	err      error
}

// moveSome moves a batch of members, which grows until it takes a fraction of a second.
// Each has its own stream, so the size of a batch changes nothing.
func (s *smc2) moveSome() {
	workers := min(s.workers, len(s.Members))
	if len(s.spare) < workers {
		s.spare = s.newFilters(workers)
	}
	first, seed, begin := s.Moved, s.seed(forMoving, s.Sweeps), time.Now()
	s.batch = max(s.batch, workers)
	outcomes := make([]outcome, min(s.batch, len(s.Members)-first))
	streams := make([]random.Stream, workers)
	parallel.Each(len(outcomes), workers, func(worker, j int) {
		streams[worker].Seed(seed, uint64(first+j))
		outcomes[j] = s.move(first+j, worker, &streams[worker])
	})
	if s.batch = min(2*s.batch, len(s.Members)); time.Since(begin) > turn {
		s.batch /= 4
	}
	for _, o := range outcomes {
		s.Population.Score.Add(o.move, o.accepted)
		s.record(o.err, s.space.Values(o.move.To))
	}
	if s.Moved += len(outcomes); s.Moved == len(s.Members) {
		s.Moved, s.Sweeps, s.SweepsLeft = 0, s.Sweeps+1, s.SweepsLeft-1
		if s.Population.Traveled() >= 1 {
			s.SweepsLeft = 0
		}
	}
}

// move makes a PMMH step from member i, whose target has the newest row tempered.
func (s *smc2) move(i, worker int, r *random.Stream) outcome {
	space, z, trial := s.space, s.Population.Points[i], s.spare[worker]
	o := outcome{move: s.Population.Kernel.Propose(z, r), err: errPrior}
	logPrior, proposed := space.LogDensity(o.move.To), member{Seed: r.Uint64()}
	if math.IsInf(logPrior, -1) {
		return o
	}
	var newest smc.Report
	o.err = trial.reset(space.Values(o.move.To), s.effort(), proposed.Seed)
	for t := 0; t < s.Rows && o.err == nil; t++ {
		newest, o.err = trial.step(context.Background(), t)
	}
	if o.err != nil {
		return o
	}
	proposed.Earlier, proposed.Newest = trial.LogLikelihood()-newest.LogLikelihood, newest.LogLikelihood
	current := s.Members[i]
	logRatio := logPrior - space.LogDensity(z) + proposed.Earlier - current.Earlier + s.Population.Power*(proposed.Newest-current.Newest)
	if o.accepted = sampler.Accept(logRatio+o.move.LogRatio, r); o.accepted {
		s.Population.Points[i], s.Members[i] = o.move.To, proposed
		s.filters[i], s.spare[worker] = trial, s.filters[i]
	}
	return o
}

func (s *smc2) pack(saved *unitState) error {
	saved.SMC2.Filters = make([][]byte, len(s.Members))
	for i, m := range s.Members {
		if m.failed() {
			continue
		}
		var filter bytes.Buffer
		if err := s.filters[i].Save(&filter); err != nil {
			return err
		}
		saved.SMC2.Filters[i] = filter.Bytes()
	}
	return nil
}

func (s *smc2) unpack() error {
	if err := s.pilot.unpack(); err != nil || s.Members == nil {
		return err
	}
	n, d, p := s.plan.options.Iterations, len(s.free), s.Population
	err := consistent(len(s.Members) == n && len(s.Filters) == n && len(p.Points) == n && len(p.LogWeights) == n &&
		allOfLength(d, p.Points...) && s.Rows >= 0 && s.Rows <= s.plan.rows && s.Moved >= 0 && s.Moved < n &&
		(s.SweepsLeft == 0 || s.Rows > 0 && len(p.Kernel.Mean) == d && len(p.Kernel.Factor) == d*d))
	if err != nil {
		return err
	}
	s.filters = s.newFilters(n)
	for i, m := range s.Members {
		if m.failed() {
			continue
		}
		if err := s.reset(i); err != nil {
			return err
		}
		if err := s.filters[i].Restore(bytes.NewReader(s.Filters[i])); err != nil {
			return err
		}
	}
	s.Filters = nil
	return nil
}
