package weightscmd

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/words"
)

// maxGroups keeps a --by column of row numbers from filling the memory.
const maxGroups = 100_000

// weightReader fills an ess.Table from the columns that the flags name.
type weightReader struct {
	ess.Table
	r                  *input
	flags              essFlags
	columns            []weightColumn
	value, episode, by int // columns, or -1
	cluster, strata    int
	others             []int    // the unused columns that might be clusters
	cells              []string // theirs, in the current row
	labels             spellings
	episodeLines       []int32 // where each starts, if --range is to be checked
}

func newWeightReader(r *input, f essFlags) *weightReader {
	w := &weightReader{r: r, flags: f, cluster: -1, labels: spellings{}}
	w.value, w.episode, w.by = r.find(f.value, "--value"), r.find(f.episode, "--episode"), r.find(f.by, "--by")
	if f.cluster != "none" || r.Find("none") >= 0 {
		w.cluster = r.find(f.cluster, "--cluster")
	}
	w.strata = r.find(f.strata, "--strata")
	w.columns = r.findWeightColumns(f)
	w.Clusters, w.Strata = w.cluster >= 0, w.strata >= 0
	if f.value != "" && f.cluster+f.strata == "" {
		w.chooseOthers()
	}
	w.Values, w.Groups, w.Episodes = w.value >= 0, w.by >= 0, w.episode >= 0
	w.MeanValue, w.Range, w.Ratios = f.episodeValue == "mean", f.span.width(), len(w.columns) == 2
	r.watchCodes(f.out)
	return w
}

func (w *weightReader) addRow() (err error) {
	row := ess.Row{Others: w.cells}
	for i := range w.columns {
		factor, err := w.columns[i].logFactor(w.r)
		if err != nil {
			return err
		}
		row.LogWeight += factor
	}
	if math.IsInf(row.LogWeight, 1) {
		return w.r.Errorf(-1, "the log ratio overflows; check the two columns")
	}
	var episodeErr, clusterErr, strataErr error
	row.Episode, episodeErr = w.required(w.episode, "episode", w.r.view)
	row.Cluster, clusterErr = w.required(w.cluster, "cluster", w.label)
	row.Stratum, strataErr = w.required(w.strata, "stratum", w.label)
	if err := cmp.Or(episodeErr, clusterErr, strataErr); err != nil {
		return err
	}
	for i, k := range w.others {
		if w.cells[i] = w.r.view(k); w.r.Missing(k) {
			w.cells[i] = ""
		}
	}
	span := w.flags.span
	if w.Episodes {
		span = valueRange{} // --range is for the whole episode
	}
	if w.Values {
		if row.Value, err = w.r.number(w.value, span); err != nil {
			return err
		}
	}
	if w.Groups {
		row.Group = w.label(w.by)
	}
	w.r.noteCode(w.by, row.Group)
	w.r.noteCode(w.episode, row.Episode)
	switch err := w.Add(row); {
	case err != nil:
		return w.r.Errorf(-1, "%w", err)
	case w.NumGroups() > maxGroups:
		return w.r.Errorf(w.by, "more groups than the limit of %s; for one weight a sequence, use --episode", words.Count(maxGroups))
	case w.Episodes && w.Values && w.Range > 0 && w.Len() > len(w.episodeLines):
		w.episodeLines = append(w.episodeLines, int32(w.r.Line()))
	}
	return nil
}

// required returns a label that no row may lack, or "" if there is no such column.
func (w *weightReader) required(k int, noun string, read func(k int) string) (string, error) {
	if k < 0 {
		return "", nil
	}
	if w.r.Missing(k) {
		return "", w.r.Errorf(k, "the %s is missing; every row needs one, and NA, None and the like count as missing", noun)
	}
	return read(k), nil
}

// label is the reader's Label, valid until the next row.
func (w *weightReader) label(k int) string {
	for _, c := range w.r.Bytes(k) {
		if c <= ' ' || c > '~' {
			return w.labels.label(w.r, k, w.r.Label)
		}
	}
	return w.r.view(k)
}

func (w *weightReader) checkEpisodeRange() error {
	lines, span := w.episodeLines, w.flags.span
	if lines == nil {
		return nil
	}
	for episode := range w.Weights() {
		// Ten rewards of 0.3 can add up to a hair over 3.
		if max(span.low-episode.Value, episode.Value-span.high) > 1e-9*w.Range {
			return fmt.Errorf("%s, line %d: the episode that starts here has the value %v, outside --range %s; the range must cover %s",
				w.r.Name(), lines[0], episode.Value, &span, w.valueName())
		}
		lines = lines[1:]
	}
	return nil
}

func (w *weightReader) warnOfDoubts(a *ui.App) {
	for _, c := range w.columns {
		if doubt := c.doubt(w.r.name(c.k)); doubt != "" {
			a.Warn(doubt, "%s", doubt)
		}
	}
	if w.RepeatsValues() && w.flags.episodeValue == "" {
		a.Warn("repeats", "%s is the same on every row of an episode, and was summed; "+
			"if it is the episode's total already, give --episode-value mean", w.r.name(w.value))
	}
	if label := w.SplitEpisode(); label != "" {
		a.Warn("split episode", "episode %.40q is in more than one group, and counts as a separate episode in each", label)
	}
	if label := w.SplitCluster(); label != "" {
		a.Warn("split cluster", "cluster %.40q is in more than one stratum, and counts as a separate cluster in each", label)
	}
}

// formula says how the weights were made, such as "exp(new − old)".
func (w *weightReader) formula() string {
	var names []string
	for _, c := range w.columns {
		names = append(names, w.r.name(c.k))
	}
	text := strings.Join(names, " ÷ ")
	if w.columns[0].isLog {
		text = "exp(" + strings.Join(names, " − ") + ")"
	}
	if w.Episodes {
		text += ", multiplied within each episode"
	}
	return text
}

func (w *weightReader) valueName() string {
	if w.Episodes {
		return fmt.Sprintf("each episode's %s of %s", cmp.Or(w.flags.episodeValue, "sum"), w.r.name(w.value))
	}
	return w.r.name(w.value)
}
