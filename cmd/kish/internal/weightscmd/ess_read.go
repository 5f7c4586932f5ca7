package weightscmd

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/table"
)

// maxGroups keeps a --by column of row numbers from filling the memory.
const maxGroups = 100_000

// weightData holds a weight for each row, or for each episode.
type weightData struct {
	logw, values []float64 // group by group; values is nil without --value
	groups       []groupRows
	groupOf      pile[int32]    // in the order of the input; empty without --by
	episodes     *pile[episode] // likewise; nil without --episode

	rows                                 int
	areRatios                            bool
	about, formula, valueName, groupName string
}

// groupRows says where a group lies in weightData.logw.
type groupRows struct {
	label            string
	start, end, size int
}

type episode struct {
	label        string
	line, values int32
}

// places yields each weight's position in the input, and in logw.
func (d *weightData) places() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		filled := make([]int, len(d.groups))
		for i := range d.groups[len(d.groups)-1].end {
			var g int32
			if d.groupOf.len > 0 {
				g = *d.groupOf.at(i)
			}
			if !yield(i, d.groups[g].start+filled[g]) {
				return
			}
			filled[g]++
		}
	}
}

// weightReader gathers weightData from a table.
type weightReader struct {
	*weightData
	r                  *table.Reader
	flags              essFlags
	columns            []weightColumn
	value, episode, by int // columns, or -1

	logwPile, valuePile pile[float64]
	groupIndex          map[string]int32
	episodeIndex        []map[string]int32 // for each group
	anyPositive         bool
	repeats             repeatedValues
}

func readWeights(ctx context.Context, a *ui.App, path string, f essFlags) (*weightData, error) {
	r, err := a.OpenTable(ctx, path, f.in)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	w, err := newWeightReader(r, f)
	if err != nil {
		return nil, err
	}
	bar := a.Progress("reading")
	defer bar.Done()
	firstLine := 0
	for r.Next() {
		firstLine = cmp.Or(firstLine, r.Line())
		if err := w.addRow(); err != nil {
			return nil, err
		}
		if w.rows%pileChunk == 0 {
			bar.Set(r.Progress())
		}
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	a.WarnOfNotes(r)
	if w.rows == 0 {
		return nil, fmt.Errorf("%s has no rows of data", r.Name())
	}
	if err := w.finishEpisodes(); err != nil {
		return nil, err
	}
	if !w.anyPositive {
		return nil, fmt.Errorf("%s, line %d to line %d: %w, so there is nothing to estimate from; check that %s is what you meant",
			r.Name(), firstLine, r.Line(), ess.ErrZeroWeights, w.formula)
	}
	warnOfAll(a, w.doubts())
	w.arrange()
	return w.weightData, nil
}

func newWeightReader(r *table.Reader, f essFlags) (*weightReader, error) {
	w := &weightReader{weightData: &weightData{}, r: r, flags: f, groupIndex: map[string]int32{}}
	var valueErr, episodeErr, byErr, weightErr error
	w.value, valueErr = optionalColumn(r, f.value, "--value")
	w.episode, episodeErr = optionalColumn(r, f.episode, "--episode")
	w.by, byErr = optionalColumn(r, f.by, "--by")
	w.columns, weightErr = findWeightColumns(r, f, w.value, w.episode, w.by)
	if err := cmp.Or(valueErr, episodeErr, byErr, weightErr); err != nil {
		return nil, err
	}
	w.formula, w.areRatios = weightFormula(r, w.columns), len(w.columns) == 2
	w.valueName, w.groupName = w.name(w.value), w.name(w.by)
	if w.episode >= 0 {
		w.episodes = new(pile[episode])
		w.formula += ", multiplied within each episode"
		w.valueName = fmt.Sprintf("each episode's %s of %s", cmp.Or(f.episodeValue, "sum"), w.valueName)
	}
	return w, nil
}

func (w *weightReader) name(k int) string {
	if k < 0 {
		return ""
	}
	return w.r.Columns()[k].Name
}

func (w *weightReader) addRow() error {
	w.rows++
	var logw float64
	for i := range w.columns {
		factor, err := w.columns[i].logFactor(w.r)
		if err != nil {
			return err
		}
		logw += factor
	}
	group, err := w.group()
	if err != nil {
		return err
	}
	if w.episode >= 0 {
		return w.addToEpisode(group, logw)
	}
	if math.IsInf(logw, 1) {
		return w.r.Errorf(-1, "the log ratio overflows; check the two columns")
	}
	var value float64
	if w.value >= 0 {
		if value, err = w.flags.span.read(w.r, w.value); err != nil {
			return err
		}
	}
	w.anyPositive = w.anyPositive || !math.IsInf(logw, -1)
	w.addWeight(group, logw, value)
	return nil
}

func (w *weightReader) addWeight(group int32, logw, value float64) {
	w.groups[group].size++
	w.logwPile.add(logw)
	if w.value >= 0 {
		w.valuePile.add(value)
	}
	if w.by >= 0 {
		w.groupOf.add(group)
	}
}

// group returns the current row's group. Without --by there is just one.
func (w *weightReader) group() (int32, error) {
	var label []byte
	if w.by >= 0 {
		label = w.r.Bytes(w.by)
	} else if w.groups != nil {
		return 0, nil
	}
	group, seen := w.groupIndex[string(label)]
	if !seen && w.by >= 0 {
		label = []byte(w.r.Label(w.by))
		group, seen = w.groupIndex[string(label)]
	}
	if !seen {
		if len(w.groups) == maxGroups {
			return 0, w.r.Errorf(w.by, "more groups than the limit of %s; for one weight a sequence, use --episode", words.Count(maxGroups))
		}
		group = int32(len(w.groups))
		w.groups = append(w.groups, groupRows{label: string(label)})
		w.groupIndex[w.groups[group].label] = group
		w.episodeIndex = append(w.episodeIndex, map[string]int32{})
	}
	return group, nil
}

func (w *weightReader) doubts() (warnings []string) {
	for _, c := range w.columns {
		if doubt := c.doubt(w.name(c.k)); doubt != "" {
			warnings = append(warnings, doubt)
		}
	}
	return append(warnings, w.episodeDoubts()...)
}

// arrange moves the piles into slices in which each group's rows lie together.
func (w *weightReader) arrange() {
	w.about = fmt.Sprintf("%s, %s rows", w.r.Name(), words.Count(w.rows))
	if w.episode >= 0 {
		w.about += fmt.Sprintf(" in %s episodes by %s", words.Count(w.episodes.len), w.name(w.episode))
	}
	w.episodeIndex = nil
	start := 0
	for g := range w.groups {
		w.groups[g].start, w.groups[g].end = start, start+w.groups[g].size
		start = w.groups[g].end
	}
	move := func(p *pile[float64]) []float64 {
		x := make([]float64, p.len)
		for i, place := range w.places() {
			x[place] = *p.at(i)
		}
		*p = pile[float64]{}
		releaseMemory(len(x))
		return x
	}
	w.logw = move(&w.logwPile)
	if w.value >= 0 {
		w.values = move(&w.valuePile)
	}
}
