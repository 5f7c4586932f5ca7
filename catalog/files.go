package catalog

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

// A File is a table that a model needs besides its rows. It is held whole, so that a fit can keep it.
type File struct {
	Name    string
	Content []byte
	// Options are those of the rows. What they settle applies only if this table is in doubt too.
	Options table.Options
}

// read calls f on the table.
func (file File) read(f func(*table.Reader) error) (err error) {
	given := file.Options
	given.Live, given.Growing = false, false
	for _, o := range []table.Options{{Decoders: given.Decoders, Missing: given.Missing}, given} {
		var t *table.Reader
		if t, err = table.FromBytes(file.Content, file.Name, o); err == nil {
			err = f(t)
			t.Close()
		}
		if !errors.Is(err, table.ErrAmbiguous) {
			break
		}
	}
	return err
}

// Covariates is the role of the table of covariates. That of a constant is its name.
const Covariates = ""

// Attach gives the model the table of its covariates, or of one of its constants.
func (m *Model) Attach(role string, file File) (err error) {
	if role != Covariates {
		err = m.attachData(role, file)
	} else if m.covariates = (&covariates{File: file}); len(m.Text.Covariates()) == 0 {
		err = usage.Errorf("%s declares no covariate, so it has no use for --covariates", m.Name)
	}
	if err == nil {
		m.files = with(m.files, role, file)
	}
	return err
}

// Files returns the tables that [Model.Attach] has been given, by role.
func (m *Model) Files() map[string]File { return maps.Clone(m.files) }

// DataSums returns a checksum of the values of each constant that came from a file.
func (m *Model) DataSums() map[string]string { return maps.Clone(m.dataSums) }

// with leaves alone the map that a clone may share.
func with[V any](old map[string]V, key string, value V) map[string]V {
	changed := map[string]V{}
	maps.Copy(changed, old)
	changed[key] = value
	return changed
}

func checksum(values []float64) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, values)))
}

func (m *Model) attachData(name string, file File) error {
	arrays := m.Text.Data()
	k := slices.IndexFunc(arrays, func(a lang.Array) bool { return a.Name == name })
	if len(arrays) == 0 {
		return usage.Errorf("%s declares no data, so it has no use for --data", m.Name)
	} else if k < 0 {
		var names []string
		for _, a := range arrays {
			names = append(names, a.Name)
		}
		return fmt.Errorf("--data: %w", usage.Unknown("name", name, names))
	}
	return file.read(func(t *table.Reader) error {
		values, err := readArray(t, arrays[k])
		if err != nil {
			return err
		}
		text, err := m.Text.WithData(name, values)
		if err == nil {
			m.replaceText(text)
			m.dataSums = with(m.dataSums, name, "of checksum "+checksum(values))
		}
		return err
	})
}

// readArray takes a column for each value of the last subscript, or a vector as one column. A
// further first column holds labels.
func readArray(t *table.Reader, a lang.Array) (values []float64, _ error) {
	total, width, columns := 1, 1, t.Numbers()
	for _, size := range a.Sizes {
		total, width = total*size, size
	}
	named := t.Find(a.Name)
	if len(a.Sizes) < 2 && (len(t.Sample(0)) > 1 || named >= 0) {
		width = 1
	}
	if isLoneRow := len(a.Sizes) < 2 && width > 1; len(columns) == width+1 && (width > 1 || named < 0) && !isLoneRow {
		columns = columns[1:]
	} else if width == 1 && named >= 0 {
		columns = []int{named}
	}
	shape := fmt.Sprintf("%s needs %s of %s", a.Name, words.Plural(total/width, "row"), words.Plural(width, "number"))
	if len(columns) != width {
		return nil, fmt.Errorf("%s, but %s has %s of numbers, among %s", shape, t.Name(), words.Plural(len(columns), "column"), t.List())
	}
	rows, label := 0, 0
	for slices.Contains(columns, label) {
		label++
	}
	var across []int // for each row, the place of the column that has its label
	for ; t.Next(); rows++ {
		if total == width*width && label < len(t.Columns()) && rows < width {
			across = append(across, slices.Index(columns, t.Find(t.Label(label))))
		}
		for _, k := range columns[:min(width, total-len(values))] {
			v, err := t.Number(k)
			if err != nil {
				return nil, err
			} else if !num.Finite(v) {
				return nil, t.Errorf(k, "every element of %s needs a finite number", a.Name)
			}
			values = append(values, v)
		}
	}
	if t.Err() == nil && rows != total/width {
		return nil, fmt.Errorf("%s, but %s has %s", shape, t.Name(), words.Plural(rows, "row"))
	}
	return aligned(values, across), t.Err()
}

// aligned puts a square matrix's columns in the order of its rows, if they have the same labels.
func aligned(values []float64, across []int) []float64 {
	n := len(across)
	if n*n != len(values) || slices.Contains(across, -1) || len(slices.Compact(slices.Sorted(slices.Values(across)))) < n {
		return values
	}
	ordered := make([]float64, len(values))
	for k := range ordered {
		ordered[k] = values[k/n*n+across[k%n]]
	}
	return ordered
}

// spelt returns the parameter that a column's name stands for, in any letter case that leaves no doubt.
func (m *Model) spelt(column string) string {
	column = strings.TrimSpace(column)
	alike := slices.DeleteFunc(m.ParameterNames(), func(name string) bool { return !strings.EqualFold(name, column) })
	if len(alike) == 1 {
		return alike[0]
	}
	return column
}

// SetFromTable takes parameters from a table that has a column for each. If by names a column,
// each row is for the series of that key; otherwise there is one row. An empty cell sets nothing.
func (m *Model) SetFromTable(file File, by string) error {
	values := map[string]map[string]float64{} // by key
	var found bool
	err := file.read(func(t *table.Reader) error {
		clear(values)
		keys, key := series.Keys(t, by)
		var names []string
		for _, c := range t.Columns() {
			names = append(names, m.spelt(c.Name))
		}
		for t.Next() {
			whose := ""
			if keys != nil {
				if whose = key(); whose == "" {
					return t.Errorf(keys[0], "the cell is empty, so the row belongs to no series; fill it in")
				}
			}
			if values[whose] != nil && keys == nil {
				return t.Errorf(-1, "a second row of parameters is for a second series; give --by, and this table that column too")
			} else if values[whose] != nil {
				return t.Errorf(keys[0], "this series already has a row")
			}
			values[whose] = map[string]float64{}
			for k, c := range t.Columns() {
				if slices.Contains(keys, k) || c.Index || c.Kind == table.Text && !slices.Contains(m.ParameterNames(), names[k]) {
					continue
				}
				if v, err := t.Number(k); err != nil {
					return err
				} else if !math.IsNaN(v) {
					values[whose][names[k]], found = v, true
				}
			}
		}
		return t.Err()
	})
	if err != nil {
		return err
	} else if !found {
		return fmt.Errorf("%s holds no parameters; give it a column for each", file.Name)
	}
	err = m.SetAll(values[""], FromFile)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		for _, name := range slices.Sorted(maps.Keys(values[key])) {
			if key != "" && err == nil {
				err = m.setFor(key, name, values[key][name], FromFile)
			}
		}
	}
	if err != nil {
		return fmt.Errorf("%s is not a table of the parameters of %s: %w", file.Name, m.Name, err)
	}
	return nil
}
