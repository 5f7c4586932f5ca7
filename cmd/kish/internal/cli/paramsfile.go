package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
)

// setFromFile takes the parameters of --params.
func (j *job) setFromFile(path string) error {
	file, err := readParams(path)
	if err != nil {
		return err
	}
	values, err := paramValues(path, file)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if err := j.set(name, values[name], fromFile); err != nil {
			return fmt.Errorf("%s is not a fit of %s: %w", path, j.model.name, err)
		}
	}
	for _, doubt := range j.doubtsOfFit(file) {
		if j.flags.paramsAreStart { // A new fit is judged by its own warnings.
			fmt.Fprintln(j.app.Stderr, "note:", ui.Printable(path+" "+doubt))
		} else {
			j.app.Warn(doubt, "%s %s", path, doubt)
		}
	}
	return nil
}

// doubtsOfFit lists the reasons not to trust a stored fit.
func (j *job) doubtsOfFit(file ui.Object) (doubts []string) {
	if name, _ := file["model"].(string); name != j.model.name && slices.Contains(builtInNames(), name) {
		doubts = append(doubts, fmt.Sprintf("is a fit of %s, not of %s; check that its parameters mean the same here", name, j.model.name))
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
func readParams(path string) (ui.Object, error) {
	const maxBytes = 16 << 20
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return nil, ui.Usagef("--params needs a file, and %s is a folder; for a run folder, 'kish merge %[1]s --json > fit.json' writes one", path)
	case err != nil && strings.Contains(path, "="):
		return nil, ui.Usagef("--params takes a file, and there is no %s; to set a parameter, give -p %[1]s", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer f.Close()
	var file map[string]any
	if err := json.NewDecoder(io.LimitReader(ui.DecodeText(f), maxBytes)).Decode(&file); err != nil {
		return nil, fmt.Errorf("%s is not the JSON that 'kish fit --json' prints: %w", path, err)
	}
	if version, _ := file["version"].(float64); file["format"] == fitFormat && version > fitVersion {
		return nil, fmt.Errorf("%s has version %v, and this kish reads up to version %d; upgrade kish", path, version, fitVersion)
	}
	return file, nil
}

// paramValues takes a fit's held values, and its posterior means or IF2's estimates.
func paramValues(path string, file ui.Object) (map[string]float64, error) {
	groups := []any{file}
	if file["params"] != nil {
		groups = []any{file["fixed"], file["params"]}
	}
	values := map[string]float64{}
	for _, group := range groups {
		members, _ := group.(ui.Object)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			node := members[name]
			if summary, ok := node.(ui.Object); ok {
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
