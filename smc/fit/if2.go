package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/internal/sampler"
	"github.com/kish-smc/kish/smc/random"
)

var if2Method = method{
	name:   "if2",
	Traits: Traits{Unit: "start", Maximizes: true, Extends: true},
	uses:   []string{"Perturbation", "Cooling", "Replicates", "Profile", "Box", "Filter"},
	defaults: func(_, _ int) Options {
		return Options{Iterations: 60, Particles: 2000, Perturbation: 1, Cooling: 0.05, Replicates: 10}
	},
	settle:       (*Parameter).forSearching,
	check:        (*Plan).checkSearch,
	held:         func(*Plan) float64 { return finalFactor },
	newAlgorithm: func(u *Unit) algorithm { return &search{u, &u.state.IF2, u.plan.problem.newLikelihood(u.selection)} },
	report:       (*Plan).reportSearches,
}

func (p *Plan) checkSearch() error {
	o := p.options
	k, err := find(p.parameters, o.Profile)
	switch {
	case !(o.Perturbation > 0 && o.Perturbation <= 100):
		return badSettings("the perturbation must be above 0 and at most 100, not %g", o.Perturbation)
	case !(o.Cooling > 0 && o.Cooling <= 1):
		return badSettings("the cooling fraction must be above 0 and at most 1, not %g", o.Cooling)
	case o.Profile == "":
		return nil
	case err != nil:
		return err
	case p.parameters[k].Fixed:
		if slices.Contains(p.of, k) {
			return badSettings("each series has its own %s; name one, as in %s", o.Profile, p.parameters[p.place(0, slices.Index(p.of, k))].Name)
		}
		return badSettings("%s is held fixed; estimate it to find its profile", o.Profile)
	}
	support := p.parameters[k].support()
	for i, v := range o.ProfileValues {
		switch {
		case !(support.Lower <= v && v <= support.Upper && num.Finite(v)):
			return badSettings("the profile value %g is outside the support of %s, (%g, %g)", v, o.Profile, support.Lower, support.Upper)
		case slices.Contains(o.ProfileValues[:i], v):
			return badSettings("the profile value %g is given twice", v)
		}
		held := p.holding(o.Profile, v)
		if err := p.problem.newLikelihood(held).reset(held.start(), effort{particles: 1}, 0); err != nil {
			return badSettings("the model refuses the profile value %g: %w", v, err)
		}
	}
	return nil
}

// search is one start of iterated filtering, IF2 (Ionides, Nguyen, Atchadé, Stoev and King
// 2015). Each pass filters a model whose parameters take a random walk (perturbed.go), and
// starts from the swarm of parameters that the last one ended with. As the walk cools, the
// swarm closes in on the maximum of the likelihood.
type search struct {
	*Unit
	*searchState
	likelihood likelihood
}

type searchState struct {
	Swarm          [][]float64 // coordinates in the boxes
	Path           [][]float64 // the start, then the swarm's mean in each pass; nil before the start
	LogLikelihoods []float64   // of each pass
	Surge          surge       // for the next pass, and the final filters

	// The log-likelihoods of the final filters, and the number of passes that they judge.
	Final      []float64
	FinalAfter int

	Settles bool        // it goes on until it has settled, and is reviewed: see settle.go and review.go
	Round   int         // of the review that began the present attempt
	Sources [][]float64 // the values that it starts from
	Earlier []attempt
}

const (
	finalFactor   = 10 // the final filters have this many times the particles
	probesPerEdge = 2  // how many of them look towards each parameter's nearer edge
)

// passes returns how many passes count: a saved search may have made more than are now asked for.
func (s *search) passes() int { return min(len(s.LogLikelihoods), s.goal()) }

// final returns the final log-likelihoods that belong to the present estimate.
func (s *search) final() []float64 {
	if s.FinalAfter != s.goal() {
		return nil
	}
	return s.Final
}

func (s *search) progress() (done, total int) {
	if total = s.goal() + s.plan.options.Replicates; !s.state.Profile {
		total += probesPerEdge * len(s.free)
	}
	done = s.passes() + len(s.final())
	for _, a := range s.Earlier {
		done, total = done+a.Work, total+a.Work
	}
	return done, total
}

func (s *search) effort(factor int) effort {
	return effort{min(factor*s.plan.options.Particles, smc.MaxParticles), s.workers, s.Surge, nil}
}

func (s *search) advance(ctx context.Context) error {
	switch {
	case s.Path == nil:
		return s.begin(ctx)
	case s.passes() < s.goal() && s.climbs():
		return s.climb(ctx)
	case s.passes() < s.goal():
		return s.pass(ctx)
	}
	return s.evaluate(ctx)
}

// begin checks the starting values. The first search and those of a profile start there,
// and the others at random. A profile value that the data rule out is a finding, not an error.
func (s *search) begin(ctx context.Context) error {
	if s.Sources != nil {
		return s.beginAgain(ctx)
	}
	r, values := s.rand(forStarting, 0), s.start()
	if !s.state.Profile {
		if _, err := s.likelihood.estimate(ctx, values, s.effort(1), r.Uint64()); err != nil {
			return s.plan.startError(err)
		}
	}
	for tries := 0; s.state.Number > 0 && !s.state.Profile && tries < 10; tries++ {
		own := s.randomStart(r)
		if _, err := s.likelihood.estimate(ctx, own, s.effort(1), r.Uint64()); cancelled(err) {
			return err
		} else if err == nil {
			values = own
			break
		}
	}
	z := s.space.Coordinates(values)
	s.Swarm, s.Path, s.Settles = [][]float64{z}, [][]float64{z}, true
	return nil
}

// randomStart draws from the middle 80% of each prior within its box; with no prior, from
// near the given start.
func (s *search) randomStart(r *random.Stream) []float64 {
	values := s.start()
	for j, k := range s.free {
		parameter, u := s.parameters[k], r.Float64()
		parameter.Support = parameter.Box
		if prior, err := parameter.cutPrior(); err == nil {
			values[j] = prior.Quantile(0.1 + 0.8*u)
		} else {
			values[j] = s.space[j].Value(s.space[j].Coordinate(values[j]) + 4*u - 2)
		}
	}
	return values
}

// pass filters the data once. A pass that fails leaves the swarm where it was.
func (s *search) pass(ctx context.Context) error {
	mean, logLikelihood := s.Path[len(s.Path)-1], math.NaN()
	if len(s.free) > 0 { // a profile over the only parameter has nothing to search
		moved, there, err := s.plan.problem.filterSwarm(ctx, s)
		if cancelled(err) {
			return err
		} else if moved != nil {
			mean, logLikelihood = moved, there
		}
		s.record(err, s.space.Values(mean))
	}
	s.Path, s.LogLikelihoods = append(s.Path, mean), append(s.LogLikelihoods, logLikelihood)
	return nil
}

// filterSwarm runs the perturbed model through the data. Each series starts from the swarm that the
// one before it left (Bretó, Ionides and King 2020), and resamples no other's own parameters, so
// the cost is in proportion to the series. The mean is taken over rows spread
// through the pass, since the swarm at the end leans towards the last of them. An error
// that comes with a mean cost some particles their weight, but not the pass.
func (p *typed[S, Y]) filterSwarm(ctx context.Context, s *search) (mean []float64, logLikelihood float64, err error) {
	model, r := p.newPerturbed(s), s.rand(forIterating, s.Round<<32+len(s.LogLikelihoods))
	// It resamples at every row, since only then can its size change.
	filter := filtered[cell[S], Y]{parts: p.parts, options: []smc.Option{smc.WithThreshold(1), smc.WithUnbiased()}}
	filter.build = func(own owner, _ []float64) (smc.Model[cell[S], Y], error) {
		model.enter(own)
		return model, nil
	}
	if err := filter.reset(nil, s.effort(1), r.Uint64()); err != nil {
		return nil, 0, err
	}
	var (
		w            []float64
		means        [][]float64
		sums, counts = make([]float64, len(s.free)), make([]float64, len(s.free)) // of the series' own parameters
	)
	rows, width := s.plan.rows, model.Width()
	harm := make([]float64, rows) // minus the ESS, as a fraction of the particles
	for t := range rows {
		report, err := filter.step(ctx, t)
		if err != nil {
			return nil, 0, err
		}
		harm[t] = -report.ESS / float64(filter.Len())
		series := p.parts[filter.Part]
		ofAll, ofOwn := (rows-1-t)%(1+rows/32) == 0, len(s.of) > 0 && (series.end()-1-t)%(1+len(series.Data)/32) == 0
		if ofAll {
			means = append(means, make([]float64, len(s.free)))
		}
		if ofAll || ofOwn {
			w = filter.Weights(w)
			cells := filter.Particles()
			for j, k := range model.estimated {
				var mean float64
				for i, weight := range w {
					mean += weight * cells[i*width+j].number
				}
				if model.isOwn(j) {
					sums[k], counts[k] = sums[k]+mean, counts[k]+1
				} else if ofAll {
					means[len(means)-1][k] = mean
				}
			}
		}
		if t+1 == series.end() {
			if err = model.drawSwarm(filter.Filter, filter.particles, r); err != nil {
				return nil, 0, err
			}
		}
	}
	s.Swarm, s.Surge = model.swarm, newSurge(worstRows(harm, -surgeBelow))
	if model.gotNaN.Load() {
		err = smc.ErrBadLikelihood
	} else if model.refused.Load() {
		err = errors.New("the model refused some particles' values")
	}
	mean = sampler.Mean(means)
	for k, count := range counts {
		if count > 0 {
			mean[k] = sums[k] / count
		}
	}
	return mean, filter.LogLikelihood(), err
}

// drawSwarm resamples the parameters of a filter's particles.
func (m *perturbed[S, Y]) drawSwarm(filter *smc.Filter[cell[S], Y], size int, r *random.Stream) error {
	ancestors := make([]int, size)
	if err := resample.Systematic.Resample(ancestors, filter.Weights(nil), r); err != nil {
		return err
	}
	if m.own.number == 0 { // The search keeps its swarm until the pass is whole.
		old := m.swarm
		m.swarm = make([][]float64, size)
		for i := range m.swarm {
			m.swarm[i] = slices.Clone(old[i%len(old)])
		}
	}
	cells := filter.Particles()
	for i, a := range ancestors {
		for j, k := range m.estimated {
			m.swarm[i][k] = cells[a*m.width+j].number
		}
	}
	return nil
}

// evaluate runs one final filter: first the replicates at the estimate, and then probes
// with one parameter nine tenths of the way to its nearer edge, for the warning.
func (s *search) evaluate(ctx context.Context) error {
	o := s.plan.options
	final, values, e := s.final(), s.estimate(), s.effort(finalFactor)
	if s.likelihood.twists(values) {
		e = effort{particles: max(o.Particles/finalFactor, 16), workers: s.workers, anchor: s.estimate()}
	}
	probe := len(final) - o.Replicates
	if probe >= 0 {
		j := probe / probesPerEdge
		values[j] += 0.9 * (nearerEdge(s.space[j].Axis, values[j]) - values[j])
	}
	estimate := s.likelihood.estimate
	if j := probe / probesPerEdge; probe >= 0 && s.free[j] >= s.first {
		estimate = func(ctx context.Context, values []float64, e effort, seed uint64) (float64, error) {
			return s.probeOwn(ctx, j, values, e, seed)
		}
	} else if probe >= 0 && e.anchor == nil {
		estimate = s.probe
	}
	logLikelihood, err := estimate(ctx, values, e, s.seed(forEvaluating, s.Round<<32+len(final)))
	if cancelled(err) {
		return err
	}
	if probe < 0 {
		s.record(err, values)
	}
	s.Final, s.FinalAfter = append(final, logLikelihood), s.goal()
	return nil
}

// probe first tries the particles of a pass. Most edges are so far below the passes that it needs no more.
func (s *search) probe(ctx context.Context, values []float64, e effort, seed uint64) (float64, error) {
	const farBelow = 50
	rough, err := s.likelihood.estimate(ctx, values, s.effort(1), seed)
	if rough < min(s.LogLikelihoods[s.passes()-1], slices.Min(s.final()[:s.plan.options.Replicates]))-farBelow && err == nil {
		return rough, nil
	}
	return s.likelihood.estimate(ctx, values, e, seed)
}

func nearerEdge(box sampler.Axis, x float64) float64 {
	if x-box.Lower < box.Upper-x {
		return box.Lower
	}
	return box.Upper
}

func (s *search) pack(*unitState) error { return nil }

func (s *search) unpack() error {
	if !allOfLength(len(s.free), s.Sources...) || slices.ContainsFunc(s.Earlier, func(a attempt) bool { return len(a.Values) != len(s.free) }) {
		return errDamaged
	}
	if s.Path == nil {
		return consistent(len(s.LogLikelihoods) == 0 && len(s.Final) == 0)
	}
	return consistent(len(s.Swarm) > 0 && allOfLength(len(s.free), s.Swarm...) &&
		allOfLength(len(s.free), s.Path...) && len(s.Path) == len(s.LogLikelihoods)+1)
}
