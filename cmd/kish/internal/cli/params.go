package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
)

// origin is where a parameter's value came from.
type origin string

const (
	byDefault origin = "default"
	fromData  origin = "data"
	fromFile  origin = "file"
	fromFlag  origin = "flag"
)

func (m *model) paramNames() []string {
	var names []string
	for _, p := range m.params {
		names = append(names, p.Name)
	}
	return names
}

// setParams takes the defaults, then --params, then -p.
func (j *job) setParams() error {
	for _, p := range j.model.params {
		j.values, j.origin = append(j.values, p.Value), append(j.origin, byDefault)
	}
	if path := j.flags.paramsFile; path != "" {
		if err := j.setFromFile(path); err != nil {
			return err
		}
	}
	for _, text := range j.flags.params {
		name, valueText, found := strings.Cut(text, "=")
		if !found && ui.FileExtension(text) == "json" {
			return ui.Usagef("-p (--param) sets one parameter, as NAME=NUMBER; for a file, give --params %s", text)
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(valueText), 64)
		if !found || err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return ui.Usagef("-p %s: the form is NAME=NUMBER, with one -p for each of %s", text, strings.Join(j.model.paramNames(), ", "))
		}
		if err := j.set(strings.TrimSpace(name), value, fromFlag); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) set(name string, value float64, from origin) error {
	i := slices.Index(j.model.paramNames(), name)
	if i < 0 {
		return ui.Unknown("parameter", name, j.model.paramNames())
	}
	j.values[i], j.origin[i] = value, from
	return nil
}

// value returns a parameter that the model has.
func (j *job) value(name string) float64 { return j.values[slices.Index(j.model.paramNames(), name)] }

// isDefault tells whether a parameter that the model has is still at its fixed default.
func (j *job) isDefault(name string) bool {
	return j.origin[slices.Index(j.model.paramNames(), name)] == byDefault
}

// setDefault gives a value from the data to a parameter that the user has not set. A
// resumed run keeps the values that it started with.
func (j *job) setDefault(name string, value float64) {
	if j.isDefault(name) && !j.resumed {
		_ = j.set(name, value, fromData) // isDefault has found the name.
	}
}

// unset spells out the flags for the parameters that have no value, if there are any.
func (j *job) unset() string {
	var flags []string
	for i, p := range j.model.params {
		if math.IsNaN(j.values[i]) {
			flags = append(flags, "-p "+p.Name+"=VALUE")
		}
	}
	return strings.Join(flags, " ")
}

// describeParams lists the parameters by where they came from.
func (j *job) describeParams(w io.Writer) {
	j.describeSome(w, "Parameters", func(string) bool { return true })
}

func (j *job) describeSome(w io.Writer, label string, wanted func(name string) bool) {
	for _, group := range []struct {
		origin
		note string
	}{
		{fromFlag, ""},
		{fromFile, " (from " + ui.Printable(j.flags.paramsFile) + ")"},
		{fromData, " (unfitted defaults, scaled from the data)"},
		{byDefault, " (unfitted defaults)"},
	} {
		var settings []string
		for i, p := range j.model.params {
			if j.origin[i] == group.origin && wanted(p.Name) {
				settings = append(settings, p.Name+"="+paramText(j.values[i]))
			}
		}
		if settings != nil {
			fmt.Fprintf(w, "%s\t%s%s\n", label, strings.Join(settings, " "), group.note)
			label = ""
		}
	}
}

func paramText(v float64) string {
	if math.Abs(v) >= 1e6 {
		return words.Short(v)
	}
	return strconv.FormatFloat(v, 'g', 6, 64)
}
