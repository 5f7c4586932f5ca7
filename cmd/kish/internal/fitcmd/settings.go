package fitcmd

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc/fit"
)

// The names of the copies in a run folder.
const (
	dataInput  = "data"
	modelInput = "model.kish"

	covariatesInput = "covariates"
	constantInput   = "data-" // and its name
)

// fitSettings is all that a fit depends on besides its inputs, with the defaults filled in,
// so that later defaults cannot change a run. docs/formats.md describes it, and its keys are fixed.
type fitSettings struct {
	// These are labels, which a fit does not depend on. A built-in model's name is the exception.
	Model      string            `json:"model"`
	Data       string            `json:"data"`
	ParamsFile string            `json:"params_file,omitempty"`
	Files      map[string]string `json:"files,omitempty"` // the names of the other tables, by their copies
	Release    string            `json:"release"`

	Parameters map[string]fitParameter `json:"parameters"`
	// Groups has, by key, each series' own values of the parameters that are held, or where they start.
	Groups map[string]map[string]float64 `json:"groups,omitempty"`

	// The rest are named after their flags.
	Method       fit.Method `json:"method"`
	Seed         uint64     `json:"seed"`
	Chains       int        `json:"chains"`
	Iterations   int        `json:"iterations"`
	Warmup       int        `json:"warmup"`
	Particles    int        `json:"particles,omitempty"`
	MaxParticles int        `json:"max-particles,omitempty"`
	Perturbation float64    `json:"perturbation,omitempty"`
	Cooling      float64    `json:"cooling,omitempty"`
	Replicates   int        `json:"replicates,omitempty"`
	Profile      struct {
		Name   string    `json:"name"`
		Values []float64 `json:"values"`
	} `json:"profile,omitzero"`

	Resampler string  `json:"resampler"`
	Threshold float64 `json:"threshold"`
	Proposal  string  `json:"proposal"`

	Columns   []string `json:"column,omitempty"`
	Time      string   `json:"time,omitempty"`
	TimeUnit  string   `json:"time-unit,omitempty"`
	Returns   bool     `json:"returns,omitempty"`
	Reverse   bool     `json:"reverse,omitempty"`
	Separator string   `json:"separator,omitempty"`
	Decimal   string   `json:"decimal,omitempty"`
	DateOrder string   `json:"date-order,omitempty"`
	Header    string   `json:"header,omitempty"`

	By         string   `json:"by,omitempty"`
	TimeFormat string   `json:"time-format,omitempty"`
	Interval   string   `json:"interval,omitempty"`
	Missing    []string `json:"missing,omitempty"`
	Quotes     string   `json:"quotes,omitempty"`
	Sheet      string   `json:"sheet,omitempty"`
	Reading    int      `json:"reading,omitempty"` // the version of the rules by which the data is read, or 0 for the first
}

type fitParameter struct {
	Value     float64        `json:"value"` // the start, or the value held
	From      catalog.Origin `json:"from"`
	Estimated bool           `json:"estimated"`
	Prior     string         `json:"prior,omitempty"`
	Each      bool           `json:"each,omitempty"` // estimated once for each series
	Own       bool           `json:"own,omitempty"`  // some series were given their own values, which Groups has
	Box       [2]float64     `json:"box,omitzero"`
}

func settingsOf(data *catalog.Series, f *ui.ModelFlags) fitSettings {
	filter := f.For(data)
	reading := 2
	if f.Rows.Version1 {
		reading = 0
	}
	return fitSettings{
		Model: data.Name, Data: data.Rows.Table().Name(), ParamsFile: f.ParamsFile, Release: ui.Version(),
		Resampler: filter.Resampler, Threshold: *filter.Threshold, Proposal: filter.Proposal, Columns: slices.Sorted(slices.Values(f.Columns)),
		Time: f.Rows.Time, TimeUnit: f.Rows.TimeUnit, Returns: f.Rows.Returns, Reverse: f.Rows.Reverse,
		Separator: f.Read.Separator, Decimal: f.Read.Decimal, DateOrder: f.Read.DateOrder, Header: f.Read.Header,
		By: f.Rows.By, TimeFormat: f.Rows.TimeFormat, Interval: f.Rows.Interval, Missing: slices.Sorted(slices.Values(f.Read.Missing)),
		Quotes: f.Read.Quotes, Sheet: f.Read.Sheet, Reading: reading,
	}
}

// modelFlags undoes settingsOf. It leaves out the parameters.
func (s fitSettings) modelFlags(workers int) *ui.ModelFlags {
	filter := run.Settings{Seed: s.Seed, Workers: workers, Proposal: s.Proposal}
	if s.Proposal != run.Auto {
		filter.Resampler, filter.Threshold = s.Resampler, &s.Threshold
	}
	return &ui.ModelFlags{
		ParamsFile: s.ParamsFile, Columns: s.Columns, Settings: filter, HasOwn: len(s.givenGroups()) > 0,
		Rows: series.Options{
			Time: s.Time, TimeUnit: s.TimeUnit, Returns: s.Returns, Reverse: s.Reverse,
			By: s.By, TimeFormat: s.TimeFormat, Interval: s.Interval, Version1: s.Reading == 0,
		},
		Read: ui.ReadFlags{
			Separator: s.Separator, Decimal: s.Decimal, DateOrder: s.DateOrder, Header: s.Header,
			Missing: s.Missing, Quotes: s.Quotes, Sheet: s.Sheet, Version1: s.Reading == 0,
		},
	}
}

// restoreDefaults replaces the values that nobody chose by those of the settings.
func (s fitSettings) restoreDefaults(m *catalog.Model, p problem) {
	for i, now := range m.Parameters {
		if stored, ok := s.Parameters[now.Name]; ok && now.From.IsDefault() && (stored.From.IsDefault() || stored.From == fromMiddle) {
			m.Parameters[i].Value = stored.Value
		}
	}
	for _, series := range p.Series {
		for name := range series.Own {
			if value, ok := s.Groups[series.Name][name]; ok && !m.HasOwn(name) {
				series.Own[name] = value
			}
		}
	}
}

func (s *fitSettings) keepOwn(p problem) {
	s.Groups = map[string]map[string]float64{}
	for _, series := range p.Series {
		own := maps.Clone(series.Own)
		if maps.DeleteFunc(own, func(name string, _ float64) bool { return s.Parameters[name].Estimated && !s.Parameters[name].Each }); len(own) > 0 {
			s.Groups[series.Name] = own
		}
	}
}

// givenGroups leaves out of Groups what follows from the data.
func (s fitSettings) givenGroups() map[string]map[string]float64 {
	given := map[string]map[string]float64{}
	for key, own := range s.Groups {
		own = maps.Clone(own)
		if maps.DeleteFunc(own, func(name string, _ float64) bool { return !s.Parameters[name].Own }); len(own) > 0 {
			given[key] = own
		}
	}
	return given
}

// isOwn tells whether each series has its own value of a parameter.
func (s fitSettings) isOwn(name string) bool {
	for _, own := range s.Groups {
		_, ok := own[name]
		return ok
	}
	return false
}

func (s *fitSettings) setOptions(o fit.Options) {
	s.Method, s.Seed, s.Chains, s.Iterations, s.Warmup = o.Method, o.Seed, o.Chains, o.Iterations, max(o.Warmup, 0)
	s.Particles, s.MaxParticles = o.Particles, o.MaxParticles
	s.Perturbation, s.Cooling, s.Replicates = o.Perturbation, o.Cooling, o.Replicates
	s.Profile.Name, s.Profile.Values = o.Profile, o.ProfileValues
}

func (s fitSettings) options() fit.Options {
	return fit.Options{
		Method: s.Method, Seed: s.Seed, Chains: s.Chains, Iterations: s.Iterations, Warmup: cmp.Or(s.Warmup, fit.NoWarmup),
		Particles: s.Particles, MaxParticles: s.MaxParticles,
		Perturbation: s.Perturbation, Cooling: s.Cooling, Replicates: s.Replicates,
		Profile: s.Profile.Name, ProfileValues: s.Profile.Values,
	}
}

// fitDifferences says what keeps a folder's run from going on as another, which may only be longer.
func fitDifferences(stored, wanted rundir.Run[fitSettings]) ([]string, error) {
	const form = "%s: %s in the folder, %s now"
	old, now := stored.Settings, wanted.Settings
	oldText, nowText := stored.Inputs[modelInput], wanted.Inputs[modelInput]
	copies := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(old.Files)), maps.Keys(now.Files))))
	changed := slices.IndexFunc(copies, func(name string) bool { return !bytes.Equal(stored.Inputs[name], wanted.Inputs[name]) })
	// The other settings follow from these, and would bury them.
	switch {
	case (oldText == nil || nowText == nil) && old.Model != now.Model:
		return []string{fmt.Sprintf(form, "the model", old.Model, now.Model)}, nil
	case !bytes.Equal(oldText, nowText):
		return []string{fmt.Sprintf("the model: %s differs from the copy in input/%s", now.Model, modelInput)}, nil
	case !bytes.Equal(stored.Inputs[dataInput], wanted.Inputs[dataInput]):
		return []string{fmt.Sprintf("the data: %s differs from the copy in input/%s", now.Data, dataInput)}, nil
	case changed >= 0:
		return []string{fmt.Sprintf("the other tables: %s is not what input/%s holds", cmp.Or(now.Files[copies[changed]], "what is given now"), copies[changed])}, nil
	case old.Method != now.Method:
		return []string{fmt.Sprintf(form, "--method", old.Method, now.Method)}, nil
	}
	old.Groups, now.Groups, old.Files, now.Files = old.givenGroups(), now.givenGroups(), nil, nil
	differences, err := rundir.Differences(old, now)
	var lines []string
	for _, d := range differences {
		name, isParameter := strings.CutPrefix(d.Name, "parameters ")
		switch {
		case slices.Contains([]string{"model", "data", "params_file", "release"}, name), isParameter && strings.HasSuffix(name, " from"):
			continue
		case strings.HasPrefix(name, "groups "):
			name = strings.TrimPrefix(name, "groups ")
		case !isParameter:
			name = "--" + name
		}
		line := fmt.Sprintf(form, name, cmp.Or(d.Old, "not given"), cmp.Or(d.New, "not given"))
		switch {
		case name != "--iterations":
			lines = append(lines, line)
		case !now.Method.Traits().Extends:
			lines = append(lines, fmt.Sprintf("%s; a %s of %s cannot be extended", line, now.Method.Traits().Unit, now.Method))
		case now.Iterations < old.Iterations:
			lines = append(lines, line+"; a fit can be extended, but not shortened")
		}
	}
	return lines, err
}
