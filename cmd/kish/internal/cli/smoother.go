package cli

import (
	"context"

	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/smooth"
)

// smoother is the non-generic face of a filter that remembers its rows.
type smoother interface {
	engine
	method() string
	rowBytes() int64
	// draw runs after the last row. Until then, at serves only a fixed lag.
	draw(context.Context) error
	at(row int) estimate
}

// estimate is a row's smoothed distribution, valid until the next is asked for.
type estimate struct {
	ess       float64
	summarize summarizer
}

func estimateOf[S any](s *smc.Snapshot[S]) estimate { return estimate{s.ESS, s.Summarize} }

func (r *running[S, Y]) smoother(lag int, o smooth.Options) (smoother, error) {
	if lag == noLag {
		history, err := smooth.NewHistory(r.Filter, o)
		return &pathSmoother[S, Y]{running: r, history: history}, err
	}
	fixed, err := smooth.NewFixedLag(r.Filter, lag, o)
	return &lagSmoother[S, Y]{r, fixed, lag}, err
}

type pathSmoother[S, Y any] struct {
	*running[S, Y]
	history *smooth.History[S, Y]
	paths   *smooth.Paths[S]
}

func (s *pathSmoother[S, Y]) step(row series.Row) (smc.Report, error) {
	return s.history.Step(s.ad.row(row))
}

func (s *pathSmoother[S, Y]) method() string      { return s.history.Method().String() }
func (s *pathSmoother[S, Y]) rowBytes() int64     { return s.history.Bytes(1) }
func (s *pathSmoother[S, Y]) at(row int) estimate { return estimateOf(s.paths.At(row)) }

func (s *pathSmoother[S, Y]) draw(ctx context.Context) (err error) {
	s.paths, err = s.history.Paths(ctx)
	return err
}

type lagSmoother[S, Y any] struct {
	*running[S, Y]
	fixed *smooth.FixedLag[S, Y]
	lag   int
}

func (s *lagSmoother[S, Y]) step(row series.Row) (smc.Report, error) {
	return s.fixed.Step(s.ad.row(row))
}

func (s *lagSmoother[S, Y]) method() string             { return "fixed-lag" }
func (s *lagSmoother[S, Y]) rowBytes() int64            { return s.fixed.Bytes() / int64(s.lag+1) }
func (s *lagSmoother[S, Y]) at(row int) estimate        { return estimateOf(s.fixed.At(row)) }
func (s *lagSmoother[S, Y]) draw(context.Context) error { return nil }
