package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/models/lang"
)

// Find returns the places in Parameters of one parameter, or of all the elements of an array.
func (m *Model) Find(name string) (places []int, _ error) {
	name = strings.ReplaceAll(name, " ", "")
	for k, p := range m.Parameters {
		if base, _, _ := strings.Cut(p.Name, "["); p.Name == name || base == name {
			places = append(places, k)
		}
	}
	if places == nil {
		return nil, usage.Unknown("parameter", name, m.ParameterNames())
	}
	return places, nil
}

// Set gives a parameter a value, which no default from the data then replaces. The name of an
// array sets all its elements, and NAME[KEY] sets the value of one series alone.
func (m *Model) Set(name string, value float64, from Origin) error {
	places, err := m.Find(name)
	if err != nil {
		return m.setOwn(name, value, from, err)
	}
	if k := places[0]; m.Text.SetsSize(k) {
		text, err := m.Text.Resized(k, value)
		if err != nil {
			return usage.Mark(err)
		}
		m.replaceText(text)
		places, _ = m.Find(name) // It is still declared.
	}
	for _, k := range places {
		p := &m.Parameters[k]
		p.Value, p.From, p.Draws = value, from, nil
		for _, own := range m.ownToChange() {
			if own[p.Name].From != from { // A flag overrules a file.
				delete(own, p.Name)
			}
		}
	}
	return nil
}

// SetAll is like [Model.Set] for many, and sets first those that are sizes.
func (m *Model) SetAll(values map[string]float64, from Origin) error {
	for _, sizes := range []bool{true, false} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			k := slices.IndexFunc(m.Parameters, func(p Parameter) bool { return p.Name == name })
			if sizes != (k >= 0 && m.Text.SetsSize(k)) {
				continue
			}
			if err := m.Set(name, values[name], from); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Parameter) takeValue(of Parameter) { p.Value, p.From, p.Draws = of.Value, of.From, of.Draws }

// replaceText keeps the parameters that the new text has too, unless they are at their defaults.
func (m *Model) replaceText(text *lang.Model) {
	old := map[string]Parameter{}
	for _, p := range m.Parameters {
		old[p.Name] = p
	}
	m.Text, m.Parameters = text, New(m.Name, text).Parameters
	for k := range m.Parameters {
		if p, ok := old[m.Parameters[k].Name]; ok && p.From != ByDefault {
			m.Parameters[k].takeValue(p)
		}
	}
}

// findOwn reads a name as NAME[KEY], and returns the parameter's place, or else -1.
func (m *Model) findOwn(name string) (k int, key string) {
	at := strings.Index(name, "][") + 1 // after an element
	if at == 0 {
		at = strings.Index(name, "[")
	}
	if at <= 0 || !strings.HasSuffix(name, "]") {
		return -1, ""
	}
	return slices.IndexFunc(m.Parameters, func(p Parameter) bool { return p.Name == name[:at] }), name[at+1 : len(name)-1]
}

// setOwn takes a name for NAME[KEY], or else returns unknown.
func (m *Model) setOwn(name string, value float64, from Origin, unknown error) error {
	k, key := m.findOwn(name)
	if k < 0 {
		return unknown
	}
	return m.setFor(key, m.Parameters[k].Name, value, from)
}

// setFor is [Model.Set] for the series of one key.
func (m *Model) setFor(key, name string, value float64, from Origin) error {
	places, err := m.Find(name)
	for _, k := range places {
		p := m.Parameters[k]
		if m.Text.SetsSize(k) {
			return usage.Errorf("%s sets a size, so all series must share it", p.Name)
		}
		if p.Value, p.From, p.Draws = value, from, nil; m.ownToChange()[key] == nil {
			m.own[key] = map[string]Parameter{}
		}
		m.own[key][p.Name], m.ownFromFile = p, m.ownFromFile || from == FromFile
	}
	return err
}

// ownToChange copies the series' values only now, since every series has a clone of the model.
func (m *Model) ownToChange() map[string]map[string]Parameter {
	if m.ownBorrowed || m.own == nil {
		copied := map[string]map[string]Parameter{}
		for key, own := range m.own {
			copied[key] = maps.Clone(own)
		}
		m.own, m.ownBorrowed = copied, false
	}
	return m.own
}

// For returns a copy of the model with the values of the series that has that key.
func (m *Model) For(key string) *Model {
	m = m.Clone()
	for k := 0; k < len(m.Parameters) && len(m.own[key]) > 0; k++ {
		if own, ok := m.own[key][m.Parameters[k].Name]; ok {
			m.Parameters[k].takeValue(own)
		}
	}
	return m
}

// HasOwn tells whether any series has been given its own value of a parameter.
func (m *Model) HasOwn(name string) bool {
	for _, own := range m.own {
		if _, ok := own[name]; ok {
			return true
		}
	}
	return false
}

// checkOwn catches values that are meant for a series and miss it.
func (s *Series) checkOwn() error {
	if len(s.own) == 0 || s.own[s.Rows.Key()] != nil {
		return nil
	} else if s.Rows.By() == "" {
		return usage.Errorf("there are values for the series %.40q, but the table is read as one series; give --by COLUMN", slices.Min(slices.Collect(maps.Keys(s.own))))
	} else if s.ownFromFile {
		s.warn("no values", "--params has values for other series but none for this one, which keeps the shared ones")
	}
	return nil
}

// WarnOfStrays warns of values that were given for a series which is not among the keys.
func (m *Model) WarnOfStrays(keys []string, warn func(kind, format string, args ...any)) {
	strays := maps.Clone(m.own)
	for _, key := range keys {
		delete(strays, key)
	}
	for _, key := range slices.Sorted(maps.Keys(strays)) {
		for _, name := range slices.Sorted(maps.Keys(strays[key])) {
			if strays[key][name].From == Given {
				warn("stray values", "-p %s[%s] is not used, since there is no such series", name, key)
			}
		}
	}
}
