package rundir

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Difference is a setting on which two runs disagree.
type Difference struct {
	Name     string // the JSON keys that lead to it, joined by spaces
	Old, New string // empty where the setting is absent
}

// Differences compares two settings through their JSON, in order of name.
func Differences[S any](before, after S) ([]Difference, error) {
	sides := [2]map[string]string{{}, {}}
	for i, settings := range []S{before, after} {
		text, err := json.Marshal(settings)
		if err != nil {
			return nil, err
		}
		flatten(sides[i], "", text)
	}
	names := maps.Clone(sides[0])
	maps.Copy(names, sides[1])
	var differences []Difference
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if sides[0][name] != sides[1][name] {
			differences = append(differences, Difference{name, sides[0][name], sides[1][name]})
		}
	}
	return differences, nil
}

// flatten keeps numbers as text, since a float64 cannot tell large seeds apart.
func flatten(dst map[string]string, name string, value json.RawMessage) {
	var object map[string]json.RawMessage
	if json.Unmarshal(value, &object) != nil {
		dst[name] = string(bytes.Trim(value, `"`))
	}
	for key, member := range object {
		flatten(dst, strings.TrimSpace(name+" "+key), member)
	}
}
