package weightscmd

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/table"
)

// manyRows is how many it takes to tell an identifier from a coincidence.
const manyRows = 20

var identifierName = regexp.MustCompile(`(?i:^(id|uuid|key|index|row)$|[_. -]id$)|[a-z]I[dD]$`)

// chooseColumns pairs the source's columns with the target's. Flags name the source's.
func chooseColumns(source, target *shiftSample, f shiftFlags) error {
	find := func(names []string, flag string) (ks []int) {
		for _, name := range names {
			ks = append(ks, source.find(strings.TrimSpace(name), flag))
		}
		return ks
	}
	only, ignored, categories := find(f.only, "--only"), find(f.ignore, "--ignore"), find(f.categories, "--categories")
	if source.value = source.find(f.value, "--value"); source.err != nil {
		return source.err
	}
	for k, c := range source.Columns() {
		isCategory := slices.Contains(categories, k)
		asked := slices.Contains(only, k) || isCategory
		if slices.Contains(ignored, k) || !slices.Contains(only, k) && (len(only) > 0 || k == source.value) || isFiller(c) && !asked {
			continue
		}
		matches := target.Matches(c.Name)
		switch {
		case len(matches) > 1 || len(source.Matches(c.Name)) > 1:
			return fmt.Errorf("%s or %s has more than one column called %q; rename one", source.Name(), target.Name(), c.Name)
		case len(matches) == 0 && asked:
			return fmt.Errorf("%s has no column %q; its columns are %s", target.Name(), c.Name, target.List())
		case len(matches) == 0:
			source.leaveOut(c.Name, "not in the target")
			continue
		}
		kinds := []table.Kind{c.Kind, target.Columns()[matches[0]].Kind}
		if reason := unusable(source.Reader, k, kinds); reason != "" && !asked {
			source.leaveOut(c.Name, reason)
			continue
		}
		isCategory = isCategory || !slices.Contains(kinds, table.Number) && slices.Max(kinds) != table.Empty
		source.use(k, c.Name, isCategory)
		target.use(matches[0], c.Name, isCategory)
	}
	for _, c := range target.Columns() {
		if len(only) == 0 && !isFiller(c) && len(source.Matches(c.Name)) == 0 {
			source.leaveOut(c.Name, "not in the source")
		}
	}
	if len(source.columns) == 0 {
		return nothingToBalance(source, target)
	}
	return nil
}

// nothingToBalance says why each of the shared columns, if there are any, was left out.
func nothingToBalance(source, target *shiftSample) error {
	var reasons []string
	for k, c := range source.Columns() {
		if isFiller(c) || len(target.Matches(c.Name)) == 0 {
			continue
		}
		reason := "left out by --ignore or --only"
		if i := slices.IndexFunc(source.leftOut, func(o ui.Object) bool { return o["column"] == c.Name }); i >= 0 {
			reason = fmt.Sprint(source.leftOut[i]["reason"])
		} else if k == source.value {
			reason = "the --value column"
		}
		reasons = append(reasons, fmt.Sprintf("%.40s (%s)", c.Name, reason))
	}
	if reasons == nil {
		return fmt.Errorf("no shared column to balance: %s has %s, and %s has %s; a column must have one name in both",
			source.Name(), source.List(), target.Name(), target.List())
	}
	return fmt.Errorf("no column is left to balance: the tables share only %s; add a column that both samples record, "+
		"or name one of these in --only to balance it all the same", strings.Join(reasons, ", "))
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

func (s *shiftSample) leaveOut(column, reason string) {
	s.leftOut = append(s.leftOut, ui.Object{"column": column, "reason": reason})
}
