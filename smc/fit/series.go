package fit

import (
	"fmt"
	"slices"

	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

// A Series is one of the many of a [Problem]. Each starts from the model's first state.
type Series[Y any] struct {
	// Name seeds its filters, and names it in messages. No two may be the same.
	Name string
	Data []Y
	// Own has the series' own values of fixed parameters, such as where it starts. An estimated
	// parameter is shared, unless it is PerSeries.
	Own map[string]float64
}

// A part is a series, and its place among the steps of all.
type part[Y any] struct {
	Series[Y]
	first, number int
}

func (p part[Y]) owner() owner { return owner{p.number, p.Own} }

func (p part[Y]) end() int { return p.first + len(p.Data) }

// seed is of the part's filter, where that of all the data has the given one.
func (p part[Y]) seed(seed uint64) uint64 {
	if p.Name == "" {
		return seed
	}
	return random.DeriveText(seed, p.Name)
}

// locate moves the step of a filter's error from the part's rows to those of all.
func (p part[Y]) locate(err error) error {
	if e, ok := err.(*smc.StepError); ok && p.first > 0 {
		moved := *e
		moved.Step += p.first
		return &moved
	}
	return err
}

// parts checks the data. Problem.Data is a panel of one.
func (p *Problem[S, Y]) parts() (parts []part[Y], _ error) {
	list := p.Series
	if len(list) == 0 {
		list = []Series[Y]{{Data: p.Data}}
	} else if len(p.Data) > 0 {
		return nil, badSettings("the problem has both Data and Series; give one")
	}
	named, rows := map[string]bool{}, 0
	for _, s := range list {
		switch {
		case len(s.Data) == 0 && len(list) == 1:
			return nil, badSettings("there are no data")
		case len(s.Data) == 0:
			return nil, badSettings("the series %q has no data", s.Name)
		case named[s.Name]:
			return nil, badSettings("two series are called %q; give each a name of its own", s.Name)
		}
		for name := range s.Own {
			if _, err := find(p.Parameters, name); err != nil {
				return nil, fmt.Errorf("the series %q: %w", s.Name, err)
			}
		}
		named[s.Name], parts, rows = true, append(parts, part[Y]{s, rows, len(parts)}), rows+len(s.Data)
	}
	return parts, nil
}

// stepName is the default of Problem.RowName.
func (p *typed[S, Y]) stepName(step int) string {
	own := p.parts[slices.IndexFunc(p.parts, func(own part[Y]) bool { return step < own.end() })]
	if own.Name == "" {
		return fmt.Sprint("step ", step)
	}
	return fmt.Sprintf("series %s, step %d", own.Name, step-own.first)
}
