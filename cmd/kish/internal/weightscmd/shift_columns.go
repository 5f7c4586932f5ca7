package weightscmd

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/table"
)

// shiftData is the two samples, and the choice of their columns.
type shiftData struct {
	source, target *shiftSample
	valueName      string
	leftOut        []leftOutColumn
}

type leftOutColumn struct{ name, reason string }

// manyRows is how many it takes to tell an identifier from a coincidence.
const manyRows = 20

var identifierName = regexp.MustCompile(`(?i:^(id|uuid|key|index|row)$|[_. -]id$)|[a-z]I[dD]$`)

func findColumns(r *table.Reader, names []string, flag string) ([]int, error) {
	ks := make([]int, len(names))
	for i, name := range names {
		var err error
		if ks[i], err = r.Column(strings.TrimSpace(name), flag); err != nil {
			return nil, err
		}
	}
	return ks, nil
}

// chooseColumns pairs the source's columns with the target's. Flags name the source's.
func (d *shiftData) chooseColumns(f shiftFlags) error {
	source, target := d.source.r, d.target.r
	only, onlyErr := findColumns(source, f.only, "--only")
	ignored, ignoreErr := findColumns(source, f.ignore, "--ignore")
	categories, categoryErr := findColumns(source, f.categories, "--categories")
	value, valueErr := optionalColumn(source, f.value, "--value")
	if err := cmp.Or(onlyErr, ignoreErr, categoryErr, valueErr); err != nil {
		return err
	}
	if d.source.value = value; value >= 0 {
		d.valueName = source.Columns()[value].Name
	}
	for k, c := range source.Columns() {
		isCategory := slices.Contains(categories, k)
		asked := slices.Contains(only, k) || isCategory
		if slices.Contains(ignored, k) || !slices.Contains(only, k) && (len(only) > 0 || k == value) || isFiller(c) && !asked {
			continue
		}
		matches := target.Matches(c.Name)
		switch {
		case len(matches) > 1 || len(source.Matches(c.Name)) > 1:
			return fmt.Errorf("%s or %s has more than one column called %q; rename one", source.Name(), target.Name(), c.Name)
		case len(matches) == 0 && asked:
			return fmt.Errorf("%s has no column %q; its columns are %s", target.Name(), c.Name, target.List())
		case len(matches) == 0:
			d.leftOut = append(d.leftOut, leftOutColumn{c.Name, "not in the target"})
			continue
		}
		kinds := []table.Kind{c.Kind, target.Columns()[matches[0]].Kind}
		if reason := unusable(source, k, kinds); reason != "" && !asked {
			d.leftOut = append(d.leftOut, leftOutColumn{c.Name, reason})
			continue
		}
		isCategory = isCategory || !slices.Contains(kinds, table.Number) && slices.Max(kinds) != table.Empty
		d.source.use(k, c.Name, isCategory)
		d.target.use(matches[0], c.Name, isCategory)
	}
	for _, c := range target.Columns() {
		if len(only) == 0 && !isFiller(c) && len(source.Matches(c.Name)) == 0 {
			d.leftOut = append(d.leftOut, leftOutColumn{c.Name, "not in the source"})
		}
	}
	if len(d.source.columns) == 0 {
		return fmt.Errorf("no shared column to balance: %s has %s, and %s has %s; to use an identifier or a date, name it in --only",
			source.Name(), source.List(), target.Name(), target.List())
	}
	return nil
}

// isFiller tells row labels, and the empty column after a trailing separator.
func isFiller(c table.Column) bool {
	return c.Index || c.Kind == table.Empty && strings.HasPrefix(c.Name, "column")
}

// unusable says, from its first rows, why a column is no covariate; or else "".
func unusable(r *table.Reader, k int, kinds []table.Kind) string {
	switch {
	case slices.Contains(kinds, table.Date):
		return "dates"
	case slices.Contains(kinds, table.Empty):
		return "empty in its first rows"
	}
	cells := slices.DeleteFunc(r.Sample(k), func(cell string) bool { return cell == "" })
	rows := len(cells)
	slices.Sort(cells)
	distinct := len(slices.Compact(cells))
	named := identifierName.MatchString(r.Columns()[k].Name)
	if named && distinct == rows || (named || kinds[0] == table.Text) && rows >= manyRows && 10*distinct > 9*rows {
		return "an identifier"
	}
	return ""
}

func (d *shiftData) leftOutObjects() []ui.Object {
	objects := make([]ui.Object, len(d.leftOut))
	for i, c := range d.leftOut {
		objects[i] = ui.Object{"column": c.name, "reason": c.reason}
	}
	return objects
}

func (d *shiftData) describe(w io.Writer) {
	fmt.Fprintf(w, "Source\t%s, %s rows\n", ui.Printable(d.source.r.Name()), words.Count(d.source.rows))
	fmt.Fprintf(w, "Target\t%s, %s rows\n", ui.Printable(d.target.r.Name()), words.Count(d.target.rows))
	var leftOut []string
	for _, c := range d.leftOut {
		leftOut = append(leftOut, fmt.Sprintf("%s (%s)", ui.Printable(c.name), c.reason))
	}
	if leftOut != nil {
		fmt.Fprintf(w, "Left out\t%s\n", strings.Join(leftOut, ", "))
	}
}
