package weightscmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/words"
)

type weightGroup struct {
	groupRows
	weightSummary
}

type weightGroups []weightGroup

func (g weightGroup) name() string { return cmp.Or(ui.Printable(g.label), "(empty)") }

// summarizeGroups returns the groups of --by in order: numbers by size, and then text.
func summarizeGroups(ctx context.Context, a *ui.App, data *weightData, span valueRange) (weightGroups, error) {
	if data.groupName == "" {
		return nil, nil
	}
	groups := make(weightGroups, len(data.groups))
	for i, rows := range data.groups {
		var values []float64
		if data.values != nil {
			values = data.values[rows.start:rows.end]
		}
		summary, err := summarizeWeights(data.logw[rows.start:rows.end], values, span, data.areRatios)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		groups[i] = weightGroup{rows, summary}
	}
	size := func(g weightGroup) float64 {
		if v, err := strconv.ParseFloat(g.label, 64); err == nil {
			return v
		}
		return math.Inf(1)
	}
	slices.SortFunc(groups, func(x, y weightGroup) int {
		return cmp.Or(cmp.Compare(size(x), size(y)), cmp.Compare(x.label, y.label))
	})
	labels := map[string]string{}
	for _, g := range groups {
		warnOfLookalike(a, labels, data.groupName, g.label)
		if !g.Reliable() {
			a.Warn("group", "group %s is unreliable: %s", g.name(), strings.Join(g.warnings(), "; "))
		}
	}
	if slices.ContainsFunc(groups, weightGroup.RatiosOff) {
		a.Warn("group ratios", "a group's ratios must average 1 only if %s is settled before the action; "+
			"if it is the action or an outcome, heed the mean ratio of the whole table alone", data.groupName)
	}
	return groups, nil
}

// warnOfLookalike warns if a label is in seen under another spelling, and else adds it.
func warnOfLookalike(a *ui.App, seen map[string]string, column, label string) {
	key := strings.ToLower(strings.TrimSuffix(norm.NFKC.String(label), "."))
	if other, found := seen[key]; found {
		a.Warn("spelling", "column %s has both %+.40q and %+.40q, which count as different; if they are the same, spell them alike", column, other, label)
	} else {
		seen[key] = label
	}
}

func (groups weightGroups) objects() []ui.Object {
	objects := make([]ui.Object, len(groups))
	for i, g := range groups {
		objects[i] = g.object()
		objects[i]["group"] = g.label
	}
	return objects
}

func (groups weightGroups) describe(w io.Writer, column string) {
	const mostShown = 50
	if len(groups) == 0 {
		return
	}
	header := []string{ui.Printable(column), "n", "ESS", "of n", "top 1%", "Pareto k"}
	if groups[0].MeanRatio != nil {
		header = append(header, "mean ratio")
	}
	if groups[0].hasValue {
		header = append(header, "mean", "se")
	}
	if groups[0].hasRange {
		header = append(header, "Hoeffding")
	}
	fmt.Fprintf(w, "\n%s\tverdict\n", strings.Join(header, "\t"))
	for _, g := range groups[:min(len(groups), mostShown)] {
		fmt.Fprintln(w, strings.Join(g.cells(), "\t"))
	}
	if len(groups) > mostShown {
		fmt.Fprintf(w, "and %s more groups; --json gives them all\n", words.Count(len(groups)-mostShown))
	}
}

func (g weightGroup) cells() []string {
	k := g.Tail.Status.String()
	if g.Tail.Status == ess.TailFitted {
		k = fmt.Sprintf("%.2f", g.Tail.K)
	}
	cells := []string{words.Count(g.N), sizeText(g.ESS), shareText(g.Fraction), shareText(g.TopShare), k}
	if g.MeanRatio != nil {
		cells = append(cells, words.Short(g.MeanRatio.Value))
	}
	if g.hasValue {
		cells = append(cells, words.Short(g.mean.Value), words.Short(g.mean.SE))
	}
	if g.hasRange {
		cells = append(cells, words.Short(g.halfWidth))
	}
	for i, cell := range cells {
		if strings.HasPrefix(cell, "NaN") {
			cells[i] = "-"
		}
	}
	verdict, _, _ := strings.Cut(g.Verdict(), ".")
	return slices.Concat([]string{g.name()}, cells, []string{strings.ToLower(verdict)})
}
