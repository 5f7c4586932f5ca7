package fit

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/kish-smc/kish/internal/parallel"
	"github.com/kish-smc/kish/smc/internal/sampler"
	"github.com/kish-smc/kish/smc/random"
)

// smc2 is SMC² (Chopin, Jacob and Papaspiliopoulos 2013): a weighted sample of parameter
// values, each with its own filter, takes in the data row by row. When its ESS would fall
// below half, it is resampled and moved by PMMH steps on the rows so far.
//
// A row that would cost more ESS than that comes in by tempering (Duan and Fulop 2015), so
// neither a vague prior nor an outlier collapses the sample. A short PMMH chain chooses the
// filters' size beforehand, since changing it on the way adds noise to the evidence.
type smc2[S, Y any] struct {
	*Unit
	*smc2State
	problem Problem[S, Y]
	pilot   *pmmh[S, Y]
	filters []*likelihood[S, Y] // one for each member
	spare   []*likelihood[S, Y] // one for each worker, to try proposals in
	batch   int                 // members to move at a time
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
	essFraction = 0.5
	maxSweeps   = 12
)

func (s *smc2[S, Y]) progress() (done, total int) {
	// The last moves count as one more row.
	done, total = s.pilot.Iteration+s.Rows, s.plan.options.warmup()+s.plan.rows+1
	if s.Finished {
		done = total
	}
	return done, total
}

func (s *smc2[S, Y]) advance(ctx context.Context) error {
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
			s.state.Draws = append(s.state.Draws, s.plan.space.Values(z))
		}
		s.Finished, s.Members, s.Population.Points, s.Population.LogWeights = true, nil, nil, nil
		s.filters, s.spare = nil, nil
	}
	return nil
}

func (s *smc2[S, Y]) newFilters(n int) []*likelihood[S, Y] {
	filters := make([]*likelihood[S, Y], n)
	for i := range filters {
		filters[i] = newLikelihood(s.problem, s.plan.selection, 1)
	}
	return filters
}

// reset readies member i's filter for the first row.
func (s *smc2[S, Y]) reset(i int) error {
	return s.filters[i].reset(s.plan.space.Values(s.Population.Points[i]), s.pilot.Particles, s.Members[i].Seed)
}

// fail gives member i a likelihood of zero, if err is not nil.
func (s *smc2[S, Y]) fail(i int, err error) {
	if err != nil {
		s.Members[i].Newest = math.Inf(-1)
		s.state.Tally.add(err, s.plan.selection, s.plan.space.Values(s.Population.Points[i]))
	}
}

func (s *smc2[S, Y]) drawFromPrior() {
	r, n := s.rand(forStarting, 1), s.plan.options.Iterations
	s.Population = sampler.NewPopulation(s.plan.space.Sample(n, r))
	s.Population.Power = 1
	s.Members, s.filters = make([]member, n), s.newFilters(n)
	for i := range s.Members {
		s.Members[i].Seed = r.Uint64()
		s.fail(i, s.reset(i))
	}
}

// filterRow steps every filter through the next row.
func (s *smc2[S, Y]) filterRow() {
	y, errs := s.problem.Data[s.Rows], make([]error, len(s.Members))
	parallel.Each(len(s.Members), s.workers, func(_, i int) {
		if m := &s.Members[i]; !m.failed() {
			report, err := s.filters[i].filter.Step(y)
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
func (s *smc2[S, Y]) takeInRow() error {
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
func (s *smc2[S, Y]) resample() error {
	r := s.rand(forResampling, s.Sweeps)
	ancestors, err := s.Population.Resample(r)
	if err != nil {
		return err
	}
	members, filters := s.Members, s.filters
	s.Members, s.filters = make([]member, len(members)), make([]*likelihood[S, Y], len(members))
	for i, a := range ancestors {
		s.Members[i], s.filters[i], filters[a] = members[a], filters[a], nil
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
		if err := s.filters[i].filter.CopyFrom(s.filters[i-1].filter); err != nil {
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
func (s *smc2[S, Y]) moveSome() {
	workers := min(s.workers, len(s.Members))
	if len(s.spare) < workers {
		s.spare = s.newFilters(workers)
	}
	first, seed, begin := s.Moved, s.seed(forMoving, s.Sweeps), time.Now()
	s.batch = max(s.batch, workers)
	outcomes := make([]outcome, min(s.batch, len(s.Members)-first))
	streams := make([]*random.Stream, workers)
	parallel.Each(len(outcomes), workers, func(worker, j int) {
		if streams[worker] == nil {
			streams[worker] = random.New(0)
		}
		streams[worker].Seed(seed, uint64(first+j))
		outcomes[j] = s.move(first+j, worker, streams[worker])
	})
	if s.batch = min(2*s.batch, len(s.Members)); time.Since(begin) > turn {
		s.batch /= 4
	}
	for _, o := range outcomes {
		s.Population.Score.Add(o.move, o.accepted)
		s.state.Tally.add(o.err, s.plan.selection, s.plan.space.Values(o.move.To))
	}
	if s.Moved += len(outcomes); s.Moved == len(s.Members) {
		s.Moved, s.Sweeps, s.SweepsLeft = 0, s.Sweeps+1, s.SweepsLeft-1
		if s.Population.Traveled() >= 1 {
			s.SweepsLeft = 0
		}
	}
}

// move makes a PMMH step from member i, whose target has the newest row tempered.
func (s *smc2[S, Y]) move(i, worker int, r *random.Stream) outcome {
	space, z, trial := s.plan.space, s.Population.Points[i], s.spare[worker]
	o := outcome{move: s.Population.Kernel.Propose(z, r), err: errPrior}
	logPrior, proposed := space.LogDensity(o.move.To), member{Seed: r.Uint64()}
	if math.IsInf(logPrior, -1) {
		return o
	}
	if o.err = trial.reset(space.Values(o.move.To), s.pilot.Particles, proposed.Seed); o.err != nil {
		return o
	}
	if proposed.Newest, o.err = trial.run(context.Background(), s.Rows); o.err != nil {
		return o
	}
	proposed.Earlier = trial.filter.LogLikelihood() - proposed.Newest
	current := s.Members[i]
	logRatio := logPrior - space.LogDensity(z) + proposed.Earlier - current.Earlier + s.Population.Power*(proposed.Newest-current.Newest)
	if o.accepted = sampler.Accept(logRatio+o.move.LogRatio, r); o.accepted {
		s.Population.Points[i], s.Members[i] = o.move.To, proposed
		s.filters[i], s.spare[worker] = trial, s.filters[i]
	}
	return o
}

func (s *smc2[S, Y]) pack() error {
	s.Filters = make([][]byte, len(s.Members))
	for i, m := range s.Members {
		if m.failed() {
			continue
		}
		var saved bytes.Buffer
		if err := s.filters[i].filter.Save(&saved); err != nil {
			return err
		}
		s.Filters[i] = saved.Bytes()
	}
	return nil
}

func (s *smc2[S, Y]) unpack() error {
	if err := s.pilot.unpack(); err != nil || s.Members == nil {
		return err
	}
	n, d, p := s.plan.options.Iterations, len(s.plan.free), s.Population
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
		if err := s.filters[i].filter.Restore(bytes.NewReader(s.Filters[i])); err != nil {
			return err
		}
	}
	return nil
}
