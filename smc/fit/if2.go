package fit

import (
	"context"
	"math"

	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/internal/sampler"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

// search is one start of iterated filtering, IF2 (Ionides, Nguyen, Atchadé, Stoev and King
// 2015). Each pass filters a model whose parameters take a random walk (perturbed.go), and
// starts from the swarm of parameters that the last one ended with. As the walk cools, the
// swarm closes in on the maximum of the likelihood.
type search[S, Y any] struct {
	*Unit
	*searchState
	selection  selection
	boxes      []sampler.Axis
	problem    Problem[S, Y]
	model      smc.Model[S, Y] // at the plan's start
	likelihood *likelihood[S, Y]
}

type searchState struct {
	Swarm          [][]float64 // coordinates in the boxes
	Path           [][]float64 // the start, then the swarm's mean in each pass; nil before the start
	LogLikelihoods []float64   // of each pass
	Surge          surge       // for the next pass, and the final filters

	// The log-likelihoods of the final filters, and the number of passes that they judge.
	Final      []float64
	FinalAfter int
}

func newSearch[S, Y any](u *Unit, problem Problem[S, Y], model smc.Model[S, Y]) *search[S, Y] {
	s := &search[S, Y]{Unit: u, searchState: &u.state.IF2, selection: u.estimated(), problem: problem, model: model}
	s.boxes, s.likelihood = s.selection.boxes(), newLikelihood(problem, s.selection, 1)
	return s
}

// estimated returns the parameters that a search moves: a profile holds one more.
func (u *Unit) estimated() selection {
	if o := u.plan.options; u.state.Profile {
		return u.plan.holding(o.Profile, o.ProfileValues[u.state.Number])
	}
	return u.plan.selection
}

func (s selection) boxes() []sampler.Axis {
	boxes := make([]sampler.Axis, len(s.free))
	for j, k := range s.free {
		boxes[j] = sampler.Axis(s.parameters[k].Box)
	}
	return boxes
}

func valuesIn(boxes []sampler.Axis, z []float64) []float64 {
	values := make([]float64, len(z))
	for j, box := range boxes {
		values[j] = box.Value(z[j])
	}
	return values
}

// passes returns how many passes count: a saved search may have made more than are now asked for.
func (s *searchState) passes(o Options) int { return min(len(s.LogLikelihoods), o.Iterations) }

// estimate averages the last quarter of the passes, whose noise is mostly independent.
func (s *searchState) estimate(o Options) []float64 {
	passes := s.passes(o)
	return sampler.Mean(s.Path[passes-passes/4 : passes+1])
}

// final returns the final log-likelihoods that belong to the present estimate.
func (s *searchState) final(o Options) []float64 {
	if s.FinalAfter != o.Iterations {
		return nil
	}
	return s.Final
}

// probesPerEdge is how many final filters look towards each parameter's nearer edge.
const probesPerEdge = 2

func (s *search[S, Y]) progress() (done, total int) {
	o := s.plan.options
	if total = o.Iterations + o.Replicates; !s.state.Profile {
		total += probesPerEdge * len(s.boxes)
	}
	return s.passes(o) + len(s.final(o)), total
}

func (s *search[S, Y]) advance(ctx context.Context) error {
	s.likelihood.on(s.workers).surge = s.Surge
	switch o := s.plan.options; {
	case s.Path == nil:
		return s.begin(ctx)
	case s.passes(o) < o.Iterations:
		return s.pass(ctx)
	}
	return s.evaluate(ctx)
}

// begin checks the starting values. The first search and those of a profile start there,
// and the others at random. A profile value that the data rule out is a finding, not an error.
func (s *search[S, Y]) begin(ctx context.Context) error {
	r, particles := s.rand(forStarting, 0), s.plan.options.Particles
	values := s.selection.start()
	if !s.state.Profile {
		if _, err := s.likelihood.estimate(ctx, values, particles, r.Uint64()); err != nil {
			return s.plan.startError(s.selection, err)
		}
	}
	for tries := 0; s.state.Number > 0 && !s.state.Profile && tries < 10; tries++ {
		own := s.randomStart(r)
		if _, err := s.likelihood.estimate(ctx, own, particles, r.Uint64()); cancelled(err) {
			return err
		} else if err == nil {
			values = own
			break
		}
	}
	z := make([]float64, len(values))
	for j, box := range s.boxes {
		z[j] = box.Coordinate(values[j])
	}
	s.Swarm, s.Path = [][]float64{z}, [][]float64{z}
	return nil
}

// randomStart draws from the middle 80% of each prior within its box; with no prior, from
// near the given start.
func (s *search[S, Y]) randomStart(r *random.Stream) []float64 {
	values := s.selection.start()
	for j, k := range s.selection.free {
		parameter, u := s.selection.parameters[k], r.Float64()
		parameter.Support = parameter.Box
		if prior, err := parameter.cutPrior(); err == nil {
			values[j] = prior.Quantile(0.1 + 0.8*u)
		} else {
			values[j] = s.boxes[j].Value(s.boxes[j].Coordinate(values[j]) + 4*u - 2)
		}
	}
	return values
}

// pass filters the data once. A pass that fails leaves the swarm where it was.
func (s *search[S, Y]) pass(ctx context.Context) error {
	mean, logLikelihood := s.Path[len(s.Path)-1], math.NaN()
	if len(s.boxes) > 0 { // a profile over the only parameter has nothing to search
		o, passes := s.plan.options, len(s.LogLikelihoods)
		sd := o.Perturbation * vec.ExpOf(vec.LogOf(o.Cooling)*float64(passes)/50)
		model := newPerturbed(s.problem, s.model, s.selection, s.Swarm, sd)
		result, err := s.filter(ctx, model, s.rand(forIterating, passes))
		if cancelled(err) {
			return err
		}
		if err == nil {
			s.Swarm, s.Surge, mean, logLikelihood = result.swarm, result.surge, result.mean, result.logLikelihood
			err = model.trouble()
		}
		s.state.Tally.add(err, s.selection, valuesIn(s.boxes, mean))
	}
	s.Path, s.LogLikelihoods = append(s.Path, mean), append(s.LogLikelihoods, logLikelihood)
	return nil
}

type passResult struct {
	swarm         [][]float64
	surge         surge
	mean          []float64
	logLikelihood float64
}

// filter runs the perturbed model through the data. The mean is taken over rows spread
// through the pass, since the swarm at the end leans towards the last of them.
func (s *search[S, Y]) filter(ctx context.Context, model *perturbed[S, Y], r *random.Stream) (passResult, error) {
	particles := s.plan.options.Particles
	// It resamples at every row, since only then can its size change.
	filter, err := smc.New(model, particles, smc.WithThreshold(1), smc.WithSeed(r.Uint64()), smc.WithWorkers(s.workers))
	if err != nil {
		return passResult{}, err
	}
	var (
		w     []float64
		means [][]float64
	)
	rows, width := len(s.problem.Data), model.Width()
	essFractions := make([]float64, rows)
	for t, y := range s.problem.Data {
		if err := ctx.Err(); err != nil {
			return passResult{}, err
		}
		if err := filter.Resize(s.Surge.particles(t, rows, particles)); err != nil {
			return passResult{}, err
		}
		report, err := filter.Step(y)
		if err != nil {
			return passResult{}, err
		}
		essFractions[t] = report.ESS / float64(filter.Len())
		if (rows-1-t)%(1+rows/32) == 0 {
			w = filter.Weights(w)
			mean, cells := make([]float64, len(s.boxes)), filter.Particles()
			for i, weight := range w {
				for j := range mean {
					mean[j] += weight * cells[i*width+j].number
				}
			}
			means = append(means, mean)
		}
	}
	ancestors := make([]int, particles)
	if err := resample.Systematic.Resample(ancestors, w, r); err != nil {
		return passResult{}, err
	}
	swarm, cells := make([][]float64, particles), filter.Particles()
	for i, a := range ancestors {
		swarm[i] = make([]float64, len(s.boxes))
		for j := range swarm[i] {
			swarm[i][j] = cells[a*width+j].number
		}
	}
	return passResult{swarm, planSurge(essFractions), sampler.Mean(means), filter.LogLikelihood()}, nil
}

// evaluate runs one final filter: first the replicates at the estimate, and then probes
// with one parameter nine tenths of the way to its nearer edge, for the warning.
func (s *search[S, Y]) evaluate(ctx context.Context) error {
	o := s.plan.options
	final, values := s.final(o), valuesIn(s.boxes, s.estimate(o))
	probe := len(final) - o.Replicates
	if probe >= 0 {
		j := probe / probesPerEdge
		values[j] += 0.9 * (nearerEdge(s.boxes[j], values[j]) - values[j])
	}
	particles := min(10*o.Particles, smc.MaxParticles)
	logLikelihood, err := s.likelihood.estimate(ctx, values, particles, s.seed(forEvaluating, len(final)))
	if cancelled(err) {
		return err
	}
	if probe < 0 {
		s.state.Tally.add(err, s.selection, values)
	}
	s.Final, s.FinalAfter = append(final, logLikelihood), o.Iterations
	return nil
}

func nearerEdge(box sampler.Axis, x float64) float64 {
	if x-box.Lower < box.Upper-x {
		return box.Lower
	}
	return box.Upper
}

func (s *search[S, Y]) pack() error { return nil }

func (s *search[S, Y]) unpack() error {
	if s.Path == nil {
		return consistent(len(s.LogLikelihoods) == 0 && len(s.Final) == 0)
	}
	return consistent(len(s.Swarm) > 0 && allOfLength(len(s.boxes), s.Swarm...) &&
		allOfLength(len(s.boxes), s.Path...) && len(s.Path) == len(s.LogLikelihoods)+1)
}
