package fitcmd

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc/fit"
)

// parameters settles which of the job's parameters are estimated, from where and under what prior.
func (f *fitFlags) parameters(m *catalog.Model) (map[string]fitParameter, error) {
	var problem problem
	named := len(f.estimate)+len(f.priors) > 0
	for _, p := range m.Parameters {
		p.Fixed = named || p.Prior == nil || p.From == catalog.Given
		problem.Parameters = append(problem.Parameters, p.Parameter)
	}
	find := func(flag, name string) (*fit.Parameter, error) {
		if i := slices.Index(m.ParameterNames(), strings.TrimSpace(name)); i >= 0 {
			return &problem.Parameters[i], nil
		}
		return nil, fmt.Errorf("--%s: %w", flag, usage.Unknown("parameter", strings.TrimSpace(name), m.ParameterNames()))
	}
	for _, name := range f.estimate {
		p, err := find("estimate", name)
		if err != nil {
			return nil, err
		}
		p.Fixed = false
	}
	if f.options.Profile != "" {
		p, err := find("profile", f.options.Profile)
		if err != nil {
			return nil, err
		}
		p.Fixed = false
	}
	for _, text := range f.priors {
		name, prior, err := parsePriorFlag(text)
		if err != nil {
			return nil, err
		}
		if _, err := find("prior", name); err != nil {
			return nil, err
		}
		if err := problem.SetPrior(name, prior); err != nil {
			return nil, usage.Mark(err)
		}
	}
	for _, text := range f.boxes {
		name, ends, ok := parseRange(text, 0)
		if !ok {
			return nil, usage.Errorf("--box %s: the form is NAME=LO:HI, with LO below HI", text)
		}
		p, err := find("box", name)
		if err != nil {
			return nil, err
		} else if p.Fixed {
			return nil, usage.Errorf("--box %s: %s is held fixed; add it to --estimate", text, name)
		}
		p.Box = fit.Interval{Lower: ends[0], Upper: ends[1]}
	}
	return f.storable(m, problem.Parameters)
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
		switch {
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
		if stored.From == fromMiddle {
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
