package ui

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/run"
)

// The JSON of a fit names its format and version.
const (
	FitFormat  = "kish fit"
	FitVersion = 2
)

// setFromFile takes the parameters of --params.
func (a *App) setFromFile(m *catalog.Model, f *ModelFlags) error {
	path := f.ParamsFile
	if slices.Contains([]string{"csv", "tsv", "xlsx", "parquet"}, FileExtension(path)) {
		file, err := f.readFile(path)
		if err != nil {
			return err
		}
		return m.SetFromTable(file, f.Rows.By)
	}
	file, err := readParams(path)
	if err != nil {
		return err
	}
	values, err := paramValues(path, file)
	if err != nil {
		return err
	}
	if err := m.SetAll(values, catalog.FromFile); err != nil {
		return fmt.Errorf("%s is not a fit of %s: %w", path, m.Name, err)
	}
	if err := setDraws(m, file); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	} else if file["params"] != nil && m.Draws() == nil && !f.ParamsAreStart && f.Draws != run.NoDraws {
		cure := "fit by pmmh to take it in"
		if file["chains"] != nil {
			cure = "'kish merge' on its run folder, or a new fit, gives JSON with draws"
		}
		a.Warn("point estimate", "%s holds a point estimate and no draws, so the results leave out the uncertainty of the parameters; %s", path, cure)
	}
	for _, doubt := range doubtsOfFit(m, file) {
		if f.ParamsAreStart { // A new fit is judged by its own warnings.
			fmt.Fprintln(a.Stderr, "note:", Printable(path+" "+doubt))
		} else {
			a.Warn(doubt, "%s %s", path, doubt)
		}
	}
	return nil
}

// setDraws takes those of a fit's JSON, which has had them since version 2.
func setDraws(m *catalog.Model, file Object) error {
	if file["params"] == nil || file["draws"] == nil {
		return nil
	}
	columns, ok := file["draws"].(Object)
	if !ok {
		return errors.New("its draws are not lists by parameter")
	}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		list, _ := columns[name].([]any)
		draws := make([]float64, len(list))
		for i, v := range list {
			if draws[i], ok = v.(float64); !ok {
				return fmt.Errorf("draw %d of %s is not a number", i+1, name)
			}
		}
		if err := m.SetDraws(name, draws); err != nil {
			return err
		}
	}
	return nil
}

// doubtsOfFit lists the reasons not to trust a stored fit.
func doubtsOfFit(m *catalog.Model, file Object) (doubts []string) {
	if name, _ := file["model"].(string); name != m.Name && slices.Contains(catalog.Names(), name) {
		doubts = append(doubts, fmt.Sprintf("is a fit of %s, not of %s; check that its parameters mean the same here", name, m.Name))
	}
	if file["complete"] == false {
		doubts = append(doubts, "is an unfinished fit, so its estimates may be far off")
	}
	if warnings, _ := file["warnings"].([]any); len(warnings) > 0 {
		doubts = append(doubts, fmt.Sprintf("is a fit with %s, starting with: %.300v", words.Plural(len(warnings), "warning"), warnings[0]))
	}
	return doubts
}

// readParams reads the JSON of "kish fit", or a plain object of names and numbers.
func readParams(path string) (Object, error) {
	const maxBytes = 256 << 20
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return nil, usage.Errorf("--params needs a file, and %s is a folder; for a run folder, 'kish merge %[1]s --json > fit.json' writes one", path)
	case err != nil && strings.Contains(path, "="):
		return nil, usage.Errorf("--params takes a file, and there is no %s; to set a parameter, give -p %[1]s", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer f.Close()
	var file map[string]any
	if err := json.NewDecoder(io.LimitReader(DecodeText(f), maxBytes)).Decode(&file); err != nil {
		return nil, fmt.Errorf("%s is not the JSON that 'kish fit --json' prints: %w", path, err)
	}
	if version, _ := file["version"].(float64); file["format"] == FitFormat && version > FitVersion {
		return nil, fmt.Errorf("%s has version %v, and this kish reads up to version %d; upgrade kish", path, version, FitVersion)
	}
	return file, nil
}

// paramValues takes a fit's held values, and its posterior means or IF2's estimates.
func paramValues(path string, file Object) (map[string]float64, error) {
	groups := []any{file}
	if file["params"] != nil {
		groups = []any{file["fixed"], file["params"]}
	}
	values := map[string]float64{}
	for _, group := range groups {
		members, _ := group.(Object)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			node := members[name]
			if summary, ok := node.(Object); ok {
				if node = summary["estimate"]; node == nil {
					node = summary["mean"]
				}
			}
			value, ok := node.(float64)
			if !ok {
				return nil, fmt.Errorf("%s has no mean or estimate for %q; give the JSON that 'kish fit --json' prints", path, name)
			}
			values[name] = value
		}
	}
	if len(values) == 0 {
		return nil, fmt.Errorf("%s holds no parameters; give the JSON that 'kish fit --json' prints", path)
	}
	return values, nil
}
