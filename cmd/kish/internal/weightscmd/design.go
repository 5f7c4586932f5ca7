package weightscmd

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/table"
)

var hasFraction = regexp.MustCompile(`[.,]\d*[1-9]`)

// chooseOthers has the table watch each unused column, unless that plainly holds measurements.
func (w *weightReader) chooseOthers() {
	for k, c := range w.r.Columns() {
		isWeight := slices.ContainsFunc(w.columns, func(c weightColumn) bool { return c.k == k })
		if isWeight || slices.Contains(w.r.used, k) || c.Kind == table.Number && slices.ContainsFunc(w.r.Sample(k), hasFraction.MatchString) {
			continue
		}
		w.others, w.Others, w.cells = append(w.others, k), append(w.Others, c.Name), append(w.cells, "")
	}
}

func (w *weightReader) describeDesign(out io.Writer, d *ess.Design) {
	if d == nil {
		return
	}
	var parts []string
	if w.Clusters {
		parts = append(parts, words.Plural(d.Clusters, "cluster")+" by "+w.r.name(w.cluster))
	}
	if noun := " strata by "; w.Strata {
		if d.Strata == 1 {
			noun = " stratum by "
		}
		parts = append(parts, words.Count(d.Strata)+noun+w.r.name(w.strata))
	}
	fmt.Fprintf(out, "Design\t%s\n", ui.Printable(strings.Join(parts, ", in ")))
}
