package weightscmd

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/words"
)

func summaryObject(s ess.Summary) ui.Object {
	o := ui.Object{
		"n": s.N, "ess": s.ESS, "ess_fraction": s.Fraction, "top1_share": s.TopShare, "max_share": s.MaxShare,
		"log_mean_weight": s.LogMean, "pareto_k": s.Tail.K, "pareto_status": s.Tail.Status.String(), "psis_ess": s.SmoothedESS,
		"reliable": s.Reliable(), "verdict": s.Verdict(), "warnings": s.Warnings(),
	}
	if s.MeanRatio != nil {
		o["mean_ratio"], o["mean_ratio_se"] = s.MeanRatio.Value, s.MeanRatio.SE
	}
	if s.Mean != nil {
		o["mean"], o["se"], o["ips"], o["ips_se"] = s.Mean.Value, s.Mean.SE, s.IPS.Value, s.IPS.SE
	}
	if s.HalfWidth != 0 {
		o["hoeffding_halfwidth"] = s.HalfWidth
	}
	if d := s.Design; d != nil {
		o["clusters"], o["strata"], o["df"] = d.Clusters, d.Strata, d.DegreesOfFreedom()
		if s.Mean != nil {
			o["design_effect"] = d.Effect
		}
	}
	if c := s.Clustering; c != nil {
		o["clustered_by"] = c.Column
	}
	return o
}

func describeSummary(w io.Writer, s ess.Summary, valueName string) {
	fmt.Fprintf(w, "ESS\t%s of %s (%s)\n", sizeText(s.ESS), words.Count(s.N), shareText(s.Fraction))
	fmt.Fprintf(w, "Heaviest 1%%\t%s of the weight; the heaviest one has %s\n", shareText(s.TopShare), shareText(s.MaxShare))
	fmt.Fprintf(w, "Pareto k\t%s\n", map[ess.TailStatus]string{
		ess.TailFitted:    fmt.Sprintf("%.2f (the limit is %.2f); after smoothing the ESS is %s", s.Tail.K, s.Tail.Limit, sizeText(s.SmoothedESS)),
		ess.TailFlat:      "none: the largest weights are equal, so there is no tail to fear",
		ess.TailTied:      "unknown: too many of the largest weights are tied",
		ess.TailDominated: "off the scale: one weight or a very few dwarf the rest",
		ess.TailTooShort:  "unknown: too few weights",
	}[s.Tail.Status])
	if s.MeanRatio != nil {
		fmt.Fprintf(w, "Mean ratio\t%s; it should be 1\n", estimateText(*s.MeanRatio))
	}
	if s.Mean != nil {
		fmt.Fprintf(w, "Mean\t%s, for %s\n", estimateText(*s.Mean), ui.Printable(valueName))
		// The IPS estimate means something only for ratios, which average about 1, and
		// adds nothing for weights that were scaled to average exactly 1.
		if size := math.Abs(s.LogMean); size > 1e-9 && size < 1 {
			fmt.Fprintf(w, "IPS estimate\t%s\n", estimateText(*s.IPS))
		}
	}
	independent := "values"
	if s.Design != nil {
		if s.Design.Clusters < s.N-s.Zeros-s.Missing {
			independent = "clusters"
		}
		if !math.IsNaN(s.Design.Effect) {
			fmt.Fprintf(w, "Design effect\t%s, the mean's variance over that of a simple random sample\n", words.Short(s.Design.Effect))
		}
	}
	if s.HalfWidth != 0 {
		fmt.Fprintf(w, "Hoeffding bound\t±%s at 95%%, if the weights are fixed and the %s independent\n", words.Short(s.HalfWidth), independent)
	}
}

func sizeText(size float64) string {
	if size >= 1000 {
		return words.Count(int(math.Round(size)))
	}
	return words.Short(size)
}

func shareText(share float64) string { return fmt.Sprintf("%.3g%%", 100*share) }

func estimateText(e ess.Estimate) string {
	switch {
	case math.IsNaN(e.Value):
		return "none"
	case math.IsNaN(e.SE):
		return words.Short(e.Value) + " (no standard error)"
	}
	return fmt.Sprintf("%s (standard error %s)", words.Short(e.Value), words.Short(e.SE))
}

func groupName(g ess.Group) string { return cmp.Or(ui.Printable(g.Label), "(empty)") }

func warnOfGroups(a *ui.App, groups []ess.Group, column string) {
	labels := lookalikes{}
	for _, g := range groups {
		labels.check(a, column, g.Label)
		if g.Clustering = nil; !g.Reliable() { // The whole table has had that warning.
			a.Warn("group", "group %s is unreliable: %s", groupName(g), strings.Join(g.Warnings(), "; "))
		}
	}
	if slices.ContainsFunc(groups, ess.Group.RatiosOff) {
		a.Warn("group ratios", "a group's ratios must average 1 only if %s is settled before the action; "+
			"if it is the action or an outcome, heed the mean ratio of the whole table alone", column)
	}
}

// lookalikes holds the first spelling of each label, by its column and its loosest form.
type lookalikes map[[2]string]string

func (seen lookalikes) check(a *ui.App, column, label string) {
	key := [2]string{column, strings.ToLower(strings.TrimSuffix(norm.NFKC.String(label), "."))}
	if other, found := seen[key]; found {
		a.Warn("spelling", "column %s has both %+.40q and %+.40q, which count as different; if they are the same, spell them alike", column, other, label)
	} else {
		seen[key] = label
	}
}

func describeGroups(w io.Writer, groups []ess.Group, column string) {
	const mostShown = 50
	for i, g := range groups[:min(len(groups), mostShown)] {
		header, cells := groupCells(g)
		if i == 0 {
			fmt.Fprintf(w, "\n%s%s\tverdict\n", ui.Printable(column), header)
		}
		verdict, _, _ := strings.Cut(g.Verdict(), ".")
		fmt.Fprintf(w, "%s%s\t%s\n", groupName(g), cells, strings.ToLower(verdict))
	}
	if len(groups) > mostShown {
		fmt.Fprintf(w, "and %s more groups; --json gives them all\n", words.Count(len(groups)-mostShown))
	}
}

// groupCells returns a group's figures and their names, each after a tab.
func groupCells(g ess.Group) (header, cells string) {
	add := func(name, cell string) {
		if strings.HasPrefix(cell, "NaN") {
			cell = "-"
		}
		header, cells = header+"\t"+name, cells+"\t"+cell
	}
	add("n", words.Count(g.N))
	add("ESS", sizeText(g.ESS))
	add("of n", shareText(g.Fraction))
	add("top 1%", shareText(g.TopShare))
	if g.Tail.Status == ess.TailFitted {
		add("Pareto k", fmt.Sprintf("%.2f", g.Tail.K))
	} else {
		add("Pareto k", g.Tail.Status.String())
	}
	if g.MeanRatio != nil {
		add("mean ratio", words.Short(g.MeanRatio.Value))
	}
	if g.Mean != nil {
		add("mean", words.Short(g.Mean.Value))
		add("se", words.Short(g.Mean.SE))
	}
	if g.HalfWidth != 0 {
		add("Hoeffding", words.Short(g.HalfWidth))
	}
	return header, cells
}
