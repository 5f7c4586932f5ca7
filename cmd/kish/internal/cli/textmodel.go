package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

const textModelSuffix = ".kish"

func loadTextModel(path string) (*model, error) {
	compiled, err := lang.Load(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w%s", path, failure.Err, exampleHint(path))
	} else if err != nil {
		return nil, err
	}
	return textModel(path, compiled), nil
}

func textModel(name string, compiled *lang.Model) *model {
	source := compiled.Source()
	m := &model{
		name: name, source: []byte(source), inputs: compiled.Inputs(), usesTime: compiled.UsesTime(),
		params: compiled.Parameters(), family: &adapter[float64, lang.Row]{build: compiled.WithParameters, row: textRow},
		noDensity: compiled.Lacks((*smc.Densities[float64, lang.Row])(nil)),
	}
	for _, c := range compiled.Measured() {
		m.observed = append(m.observed, c.Name)
	}
	if comment, ok := strings.CutPrefix(source, "#"); ok {
		first, _, _ := strings.Cut(comment, "\n")
		m.about = strings.TrimSpace(first)
	}
	return m
}

func textRow(r series.Row) lang.Row { return lang.Row{Time: r.Time, DT: r.DT, Values: r.Values} }

// modelSource returns a text model's own text, or the text form of a built-in one.
func modelSource(m *model) ([]byte, error) {
	if m.source != nil {
		return m.source, nil
	}
	return fs.ReadFile(lang.Examples(), m.name+textModelSuffix)
}

// exampleNames lists the text models that have no built-in form.
func exampleNames() []string {
	files, _ := fs.Glob(lang.Examples(), "*"+textModelSuffix) // The pattern is well formed.
	for i, file := range files {
		files[i] = strings.TrimSuffix(file, textModelSuffix)
	}
	return slices.DeleteFunc(files, func(name string) bool { return slices.Contains(builtInNames(), name) })
}

// loadModelOrExample resolves the NAME of "kish models", which may be that of an example.
func loadModelOrExample(arg string) (*model, error) {
	name := canonicalModelName(arg)
	if !slices.Contains(exampleNames(), name) {
		return loadModel(arg)
	}
	text, err := fs.ReadFile(lang.Examples(), name+textModelSuffix)
	if err != nil {
		return nil, err
	}
	compiled, err := lang.Compile(name+textModelSuffix, string(text))
	if err != nil {
		return nil, err
	}
	return textModel(name, compiled), nil
}

// exampleHint says how to get the file, if a missing model has the name of one that ships.
func exampleHint(arg string) string {
	name := canonicalModelName(strings.TrimSuffix(arg, textModelSuffix))
	if _, err := fs.Stat(lang.Examples(), name+textModelSuffix); err != nil {
		return ""
	}
	return fmt.Sprintf("; 'kish models %s --source > %[1]s.kish' writes that text model", name)
}

func canonicalModelName(arg string) string { return strings.ReplaceAll(strings.ToLower(arg), "_", "-") }
