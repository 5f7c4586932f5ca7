package fitcmd

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc/fit"
)

// parameters settles which of the job's parameters are estimated, from where and under what prior.
func (f *fitFlags) parameters(m *catalog.Model) (map[string]fitParameter, error) {
	var problem problem
	named := len(f.estimate)+len(f.each)+len(f.priors) > 0
	for _, p := range m.Parameters {
		givenToOne := slices.ContainsFunc(f.model.Params, func(text string) bool { return strings.HasPrefix(text, p.Name+"[") })
		p.Fixed = named || p.Prior == nil || p.From == catalog.Given || givenToOne
		problem.Parameters = append(problem.Parameters, p.Parameter)
	}
	// change goes through a parameter, or the elements of an array.
	change := func(flag, name string, f func(*fit.Parameter) error) error {
		places, err := m.Find(name)
		if err != nil {
			return fmt.Errorf("--%s: %w", flag, err)
		}
		for _, k := range places {
			err = cmp.Or(err, f(&problem.Parameters[k]))
		}
		return err
	}
	free := func(p *fit.Parameter) error { p.Fixed = false; return nil }
	var err error
	for _, name := range rejoined(f.estimate) {
		err = cmp.Or(err, change("estimate", name, free))
	}
	if len(f.each) > 0 && (f.model.Rows.By == "" || f.model.Rows.By == series.None) {
		return nil, usage.Errorf("--each needs --by, the column that names the series")
	}
	for _, name := range rejoined(f.each) {
		err = cmp.Or(err, change("each", name, func(p *fit.Parameter) error { p.PerSeries = true; return free(p) }))
	}
	if name := f.options.Profile; name != "" {
		if _, unknown := m.Find(name); unknown != nil && strings.HasSuffix(name, "]") { // one series' own
			name = name[:max(strings.LastIndex(name, "["), 0)]
		}
		err = cmp.Or(err, change("profile", name, free))
	}
	for _, text := range f.priors {
		name, prior, unread := parsePriorFlag(text)
		if err = cmp.Or(err, unread); err != nil {
			return nil, err
		}
		err = change("prior", name, func(p *fit.Parameter) error {
			if err := problem.SetPrior(p.Name, prior); err != nil {
				return usage.Mark(err)
			}
			return nil
		})
	}
	for _, text := range f.boxes {
		name, ends, ok := parseRange(text, 0)
		if !ok {
			return nil, usage.Errorf("--box %s: the form is NAME=LO:HI, with LO below HI", text)
		}
		err = cmp.Or(err, change("box", name, func(p *fit.Parameter) error {
			if p.Box = (fit.Interval{Lower: ends[0], Upper: ends[1]}); p.Fixed {
				return usage.Errorf("--box %s: %s is held fixed; add it to --estimate", text, p.Name)
			}
			return nil
		}))
	}
	if err != nil {
		return nil, err
	}
	return f.storable(m, problem.Parameters)
}

// rejoined mends the names, such as c[1,2], that a list's commas have cut.
func rejoined(parts []string) (names []string) {
	for _, part := range parts {
		if last := len(names) - 1; last >= 0 && strings.Count(names[last], "[") > strings.Count(names[last], "]") {
			names[last] += "," + part
		} else {
			names = append(names, part)
		}
	}
	return names
}

func parsePriorFlag(text string) (name string, prior fit.Prior, err error) {
	at := strings.IndexAny(text, "=~")
	if at < 0 {
		return "", nil, usage.Errorf("--prior %s: the form is NAME=PRIOR, such as 'sd=uniform(0,150)'", text)
	}
	name = strings.TrimSpace(text[:at])
	if prior, err = lang.ParsePrior(strings.TrimSpace(text[at+1:])); err != nil {
		return "", nil, usage.Errorf("--prior for %s: %w", name, err)
	}
	return name, prior, nil
}

// storable refuses, in terms of the flags, parameters that the method cannot fit.
func (f *fitFlags) storable(m *catalog.Model, parameters []fit.Parameter) (map[string]fitParameter, error) {
	stored := map[string]fitParameter{}
	for i, p := range parameters {
		s := fitParameter{Value: m.Parameters[i].Value, From: m.Parameters[i].From, Estimated: !p.Fixed, Box: [2]float64{p.Box.Lower, p.Box.Upper}}
		switch s.Each, s.Own = p.PerSeries && !p.Fixed, m.HasOwn(p.Name); {
		case p.Fixed:
		case p.Prior != nil:
			s.Prior = fmt.Sprint(p.Prior)
		case !f.options.Method.Traits().Maximizes && !p.Discrete:
			return nil, usage.Errorf("%s has no prior; give it one, as --prior '%[1]s=uniform(LO,HI)', or use --method if2", p.Name)
		}
		if ruledOut := math.IsNaN(p.Value) || p.Box != (fit.Interval{}) && !(p.Box.Lower < p.Value && p.Value < p.Box.Upper); ruledOut {
			if s.From == catalog.Given {
				return nil, usage.Errorf("-p %s=%v starts the fit outside that parameter's prior or box; start inside, or leave it out", p.Name, s.Value)
			}
			s.From = fromMiddle
		}
		stored[p.Name] = s
	}
	if !slices.ContainsFunc(parameters, func(p fit.Parameter) bool { return !p.Fixed }) {
		return nil, usage.Errorf("there is nothing to estimate, as every parameter of %s is set by -p or has no prior; name some with --estimate or --prior", m.Name)
	}
	return stored, nil
}

// fromMiddle marks a start that the prior or box rules out, in whose middle the fit starts instead.
const fromMiddle catalog.Origin = "middle"

// libraryParameters returns the model's parameters as the settings have them.
func (s fitSettings) libraryParameters(parameters []fit.Parameter) ([]fit.Parameter, error) {
	for i := range parameters {
		p := &parameters[i]
		stored := s.Parameters[p.Name]
		p.Value, p.Fixed, p.Box = stored.Value, !stored.Estimated, fit.Interval{Lower: stored.Box[0], Upper: stored.Box[1]}
		if p.PerSeries = stored.Each; stored.From == fromMiddle {
			p.Value = math.NaN()
		}
		switch {
		case stored.Prior == "":
			p.Prior = nil
		case stored.Prior != fmt.Sprint(p.Prior):
			var err error
			if p.Prior, err = lang.ParsePrior(stored.Prior); err != nil {
				return nil, fmt.Errorf("the prior of %s: %w", p.Name, err)
			}
		}
	}
	return parameters, nil
}
