package catalog

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

// A Panel is a model suited to all the rows of a table, which may hold many series, for a fit.
type Panel struct {
	// Typical is the series whose defaults from the data are in the middle. The series share its
	// parameters and priors, but for their [Member.Own].
	Typical *Series
	Members []Member // in the order of their first lines
}

// A Member is one series of a [Panel].
type Member struct {
	*Series
	Data []series.Row
	// Own has the parameters that any series was given its own value of, and those of the first
	// state that come from the data, if there are many series.
	Own map[string]float64
}

// ReadAll is like [Model.Read] for every series that [series.Options.By] finds, and takes their rows.
func (m *Model) ReadAll(t *table.Reader, o series.Options) (*Panel, error) {
	split, err := series.Split(t, m.Needs(), o)
	for err == nil {
		_, err = split.Next()
	}
	if err != io.EOF {
		return nil, err
	}
	readers, p := split.Series(), new(Panel)
	suited, errs := make([]*Series, len(readers)), make([]error, len(readers))
	var scaled []*Series
	for i, rows := range readers {
		if suited[i], errs[i] = m.Suit(rows, o, nil); errs[i] == nil {
			scaled = append(scaled, suited[i])
		}
	}
	if scaled == nil {
		return nil, cmp.Or(cmp.Or(errs...), split.NoRows())
	}
	slices.SortFunc(scaled, func(a, b *Series) int {
		return cmp.Or(cmp.Compare(a.logScale(), b.logScale()), cmp.Compare(a.Rows.Key(), b.Rows.Key()))
	})
	p.Typical = scaled[len(scaled)/2]
	for i, s := range suited {
		if usage.Is(errs[i]) { // It is too short to give defaults, and needs few.
			s, errs[i] = m.sharing(p.Typical).Suit(readers[i], o, nil)
		}
		if errors.Is(errs[i], series.ErrNoRow) {
			readers[i].Warn("empty series", "left out: %v", errs[i])
			continue
		} else if errs[i] != nil {
			return nil, errs[i]
		}
		rows, err := s.All()
		if err != nil {
			return nil, err
		}
		p.Members = append(p.Members, Member{Series: s, Data: rows})
	}
	if p.Typical.WarnOfNotes(); split.By() != "" {
		p.findOwn()
		var keys []string
		for _, member := range p.Members {
			keys = append(keys, member.Rows.Key())
		}
		m.WarnOfStrays(keys, p.Typical.Rows.Warn)
	}
	return p, nil
}

// logScale sums up the defaults that the data gave to the parameters that series share.
func (s *Series) logScale() (sum float64) {
	for _, p := range s.Parameters {
		if p.From == FromData && !p.Initial && p.Value > 0 {
			sum += kernel.LogOf(p.Value)
		}
	}
	return sum
}

// sharing returns the model with another's values, except for those of the first state.
func (m *Model) sharing(other *Series) *Model {
	m = m.Clone()
	for k, p := range other.Parameters {
		if !p.Initial {
			m.Parameters[k] = p
		}
	}
	return m
}

func (p *Panel) findOwn() {
	for k, shared := range p.Typical.Parameters {
		scaled := shared.Initial && slices.ContainsFunc(p.Members, func(m Member) bool { return m.Parameters[k].From == FromData })
		if !scaled && !p.Typical.HasOwn(shared.Name) {
			continue
		}
		for i := range p.Members {
			m := &p.Members[i]
			if m.Own == nil {
				m.Own = map[string]float64{}
			}
			m.Own[shared.Name] = m.Parameters[k].Value
		}
	}
}

// Rows counts the rows of all the series.
func (p *Panel) Rows() (n int) {
	for _, m := range p.Members {
		n += len(m.Data)
	}
	return n
}
