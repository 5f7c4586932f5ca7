package run

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/parallel"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

// NoDraws is the Draws of [Options] or [Simulation] that takes the parameters' values as known.
const NoDraws = -1

const defaultDraws = 200

// The purposes of seeds. Replicates have the small numbers.
const (
	forMembers uint64 = 0x72756e00000000 + iota
	forTies
)

// A sample says which of a model's draws a run averages over. The zero value is none.
type sample struct {
	Picks     []int  `json:"picks"`
	Particles int    `json:"particles"` // of each one's filter
	Digest    string `json:"digest"`    // of all the draws
}

// sampleOf shares twenty filters' worth of particles among the draws. Their errors average out.
func sampleOf(m *catalog.Model, o Options) sample {
	const filters, fewest = 20, 100
	picks := num.Thin(m.Draws(), cmp.Or(o.Draws, defaultDraws), o.Seed)
	if picks == nil {
		return sample{}
	}
	digest, n := sha256.New(), cmp.Or(o.Particles, defaultParticles)
	for _, column := range m.Draws() {
		_ = binary.Write(digest, binary.LittleEndian, column) // A hash takes everything.
	}
	return sample{picks, min(max(filters*n/len(picks), fewest), n), fmt.Sprintf("%.8x", digest.Sum(nil))}
}

// An ensemble has a filter for each draw of the parameters, and describes their mixture. Their
// weights stay equal, since the draws have seen the data already. The runner's own filter, at the
// parameters' means, gives the likelihood and says which rows are taken as missing.
type ensemble struct {
	r       *runner
	members []member
	state   piles
}

type member struct {
	draw     int
	seed     uint64
	filter   *filter
	step     func(lang.Row) (smc.Report, error)
	levels   []float64
	state    []smc.Summary
	checks   [2][]smc.Check
	doubtful bool // at the latest row
	skipped  bool // that row
	err      error
}

// newEnsemble reuses the memory of e, which may be nil.
func newEnsemble(r *runner, e *ensemble) (*ensemble, error) {
	picks := r.job.sample.Picks
	if e == nil {
		e = &ensemble{members: make([]member, len(picks)), state: newPiles(r.data.Model.Components(), len(picks))}
	}
	e.r = r
	for i, draw := range picks {
		m := &e.members[i]
		m.draw, m.seed = draw, random.Derive(r.Seed, forMembers, uint64(i))
		built, err := buildDraw(r.data.Model, draw)
		if err == nil && m.filter != nil {
			err = m.filter.Reset(built, m.seed)
		} else if err == nil {
			m.levels = levelsOf(i, len(picks))
			m.filter, err = e.newFilter(built, m.seed)
		}
		if err != nil {
			return nil, err
		}
		m.step = m.filter.Step
	}
	return e, nil
}

// buildDraw returns the model at one of its draws.
func buildDraw(m *catalog.Model, draw int) (model, error) {
	at := m.AtDraw(draw)
	if err := at.Validate(); err != nil {
		return nil, drawError(m, draw, err)
	}
	return at.Build(at.Values())
}

func drawError(m *catalog.Model, draw int, err error) error {
	var values []string
	for _, p := range m.Parameters {
		if p.Draws != nil {
			values = append(values, p.Name+"="+words.Short(p.Draws[draw]))
		}
	}
	return fmt.Errorf("at draw %d of the parameters (%s): %w\n(--draws 0 takes their means alone)", draw+1, strings.Join(values, " "), err)
}

func (e *ensemble) newFilter(built model, seed uint64) (*filter, error) {
	s := e.r.Settings
	s.Seed, s.Workers, s.Gate = seed, 1, 0
	options, _ := s.options() // The runner's own filter has taken them.
	if s.Proposal == Auto {
		options = append(options, smc.WithMaxParticles(s.Particles))
	}
	return smc.New(built, e.r.job.sample.Particles, options...)
}

// each does a task for every member, in parallel, and returns the first failure.
func (e *ensemble) each(task func(i int, m *member) error) error {
	parallel.Each(len(e.members), e.r.Workers, func(_, i int) { e.members[i].err = task(i, &e.members[i]) })
	for _, m := range e.members {
		if m.err != nil {
			return drawError(e.r.data.Model, m.draw, m.err)
		}
	}
	return nil
}

// step takes a row, and returns it as the members had it. One that cannot explain it takes it as missing.
func (e *ensemble) step(ctx context.Context, row series.Row, weighed bool, report *smc.Report) (lang.Row, error) {
	r, y := e.r, catalog.Row(row)
	if !weighed {
		y.Values = slices.Clone(y.Values)
		for k := range r.data.Text.Measured() {
			y.Values[k] = math.NaN()
		}
	}
	err := e.each(func(_ int, m *member) error {
		m.filter.SetContext(ctx)
		own, err := m.step(y)
		m.skipped = weighed && err != nil
		if m.doubtful = m.skipped || !own.Reliable; err == nil || isSkippable(err) {
			return nil
		}
		return r.rowError(row, err)
	})
	var doubts, skips int
	for _, m := range e.members {
		if m.doubtful {
			doubts++
		}
		if m.skipped {
			skips++
		}
	}
	if err == nil && skips > 0 {
		r.Rows.Warn("ruled out", "%d of the %d draws of the parameters cannot explain %s, and take it as missing; fit again with that row",
			skips, len(e.members), r.data.Rows.Where(row))
	}
	if err == nil && 2*doubts > len(e.members) {
		if report.Reliable && r.result.Verdict.Reliable() {
			r.result.Verdict.fail(r, row.Line, fmt.Sprintf("by %s, the filters of %d of the %d draws of the parameters have failed, with %s each; "+
				"check that the fit suits this data, or give a larger -n or fewer --draws",
				r.data.Rows.Where(row), doubts, len(e.members), words.Plural(r.job.sample.Particles, "particle")))
		}
		report.Reliable = false
	}
	return y, err
}

// Summarize is like smc.Filter.Summarize.
func (e *ensemble) Summarize(dst []smc.Summary, levels ...float64) []smc.Summary {
	_ = e.each(func(i int, m *member) error { // It cannot fail.
		m.put(e.state, i, m.filter, len(levels) > 0)
		return nil
	})
	return e.state.Summarize(dst, levels...)
}

// put adds what member i has found to the piles.
func (m *member) put(p piles, i int, state summarizer, quantiles bool) {
	if quantiles {
		m.state = state.Summarize(m.state, m.levels...)
	} else {
		m.state = state.Summarize(m.state)
	}
	p.put(i, m.state)
}

// bytes returns about how much memory the ensemble of a series holds.
func (s sample) bytes(r *runner, built model) float64 {
	const perFilter = 20_000
	if _, inference := r.ownWidth(built); inference == smc.Solved {
		return float64(len(s.Picks)) * (perFilter + r.ownBytes(built))
	}
	return float64(len(s.Picks)) * (perFilter + r.ownBytes(built)*float64(s.Particles)/float64(r.Particles))
}
