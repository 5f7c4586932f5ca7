package run

import (
	"cmp"
	"context"
	"sync"

	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc/smooth"
)

// A hindsight gives a row's smoothed state, and its ESS.
type hindsight func(row int) (summarizer, float64)

// fixedLag gives each member a smoother, and returns what they find and the memory that they take.
func (e *ensemble) fixedLag(lag int, o smooth.Options) (_ hindsight, bytes int64, err error) {
	fixed, ess := make([]*smooth.FixedLag[float64, lang.Row], len(e.members)), make([]float64, len(e.members))
	for i := range e.members {
		m := &e.members[i]
		o.Seed = m.seed
		if fixed[i], err = smooth.NewFixedLag(m.filter, lag, o); err != nil {
			return nil, 0, err
		}
		m.step, bytes = fixed[i].Step, bytes+fixed[i].Bytes()
	}
	return func(row int) (summarizer, float64) {
		_ = e.each(func(i int, m *member) error { // It cannot fail.
			state := fixed[i].Estimate(row)
			ess[i] = state.ESS
			m.put(e.state, i, state, true)
			return nil
		})
		return e.state, sum(ess)
	}, bytes, nil
}

func sum(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}

// paths smooths all the rows at each draw. It filters them again, a member at a time, since the
// histories of all would be twenty times as large as one.
func (e *ensemble) paths(ctx context.Context, rows []lang.Row, o smooth.Options) (hindsight, error) {
	n, components := len(e.members), e.r.data.Model.Components()
	states, ess := make([]piles, len(rows)), make([]float64, n*len(rows))
	for row := range rows {
		states[row] = newPiles(components, n)
	}
	progress, done := o.Progress, 0
	var showing sync.Mutex
	o.Workers, o.Progress = 1, nil
	err := e.each(func(i int, m *member) error {
		paths, err := e.pathsOf(ctx, m, rows, o)
		if err != nil {
			return err
		}
		for row := range rows {
			state := paths.Estimate(row)
			ess[row*n+i] = state.ESS
			m.put(states[row], i, state, true)
		}
		showing.Lock()
		defer showing.Unlock()
		done++
		progress(done, n)
		return nil
	})
	return func(row int) (summarizer, float64) { return states[row], sum(ess[row*n:][:n]) }, cmp.Or(ctx.Err(), err)
}

func (e *ensemble) pathsOf(ctx context.Context, m *member, rows []lang.Row, o smooth.Options) (*smooth.Paths[float64], error) {
	f, err := e.newFilter(m.filter.Model(), m.seed)
	if err != nil {
		return nil, err
	}
	f.SetContext(ctx)
	o.Seed = m.seed
	history, err := smooth.NewHistory(f, o)
	for row := 0; row < len(rows) && err == nil; row++ {
		if _, err = history.Step(rows[row]); err == nil || isSkippable(err) {
			err = ctx.Err()
		}
	}
	if err != nil {
		return nil, err
	}
	return history.Paths(ctx)
}
