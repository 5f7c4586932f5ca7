package weightscmd

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/table"
)

// weightColumn is a column of weights or probabilities, or of their logarithms.
type weightColumn struct {
	k          int
	flag, noun string // the flag is that of the plain form, without its dashes
	isLog      bool
	low, high  float64 // of the cells so far, and 0
	guessed    bool    // neither a flag nor its name says what it holds
}

var (
	weightName    = regexp.MustCompile(`^(sample|sampling|survey|importance)?(p?w|wt|wgt|p?weights?)$`)
	logWeightName = regexp.MustCompile(`^(lw|(log|ln)(sample|sampling|survey|importance)?(w|wt|wgt|weights?|r|ratios?))$`)
)

func looksLogarithmic(name string) bool {
	return logWeightName.MatchString(table.Fold(strings.Trim(strings.ReplaceAll(name, "(", ""), ")")))
}

// findWeightColumns returns one column, or a target and a behaviour column.
func (r *input) findWeightColumns(f essFlags) (columns []weightColumn) {
	add := func(flag, noun, plain, log string) {
		if plain != "" {
			columns = append(columns, weightColumn{k: r.find(plain, "--"+flag), flag: flag, noun: noun})
		} else if log != "" {
			columns = append(columns, weightColumn{k: r.find(log, "--log-"+flag), flag: flag, noun: noun, isLog: true})
		}
	}
	add("weights", "weight", f.weights, f.logWeights)
	add("target", "probability", f.target, f.logTarget)
	add("behavior", "probability", f.behavior, f.logBehavior)
	if columns != nil {
		return columns
	}
	candidates := slices.DeleteFunc(r.Numbers(), func(k int) bool { return slices.Contains(r.used, k) })
	if len(r.Columns()) == 1 {
		candidates = []int{0} // so that a cell which is no number is refused with its line
	}
	unnamed := func(k int) bool {
		return !weightName.MatchString(table.Fold(r.name(k))) && !looksLogarithmic(r.name(k))
	}
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, unnamed)
	}
	if len(candidates) != 1 {
		r.err = cmp.Or(r.err, usage.Errorf("which column of %s has the weights? Its columns are %s; give --weights or --log-weights, "+
			"or --target with --behavior", r.Name(), r.List()))
		return nil
	}
	k := candidates[0]
	return []weightColumn{{k: k, flag: "weights", noun: "weight", isLog: looksLogarithmic(r.name(k)), guessed: unnamed(k)}}
}

// logFactor returns what the current row's cell adds to its log weight.
func (c *weightColumn) logFactor(r *input) (float64, error) {
	v, err := r.Float(c.k)
	switch {
	case err != nil:
		return 0, err
	case math.IsNaN(v):
		return 0, r.Errorf(c.k, "the %s is missing or NaN; fill it in, or delete the row", c.noun)
	case math.IsInf(v, 1) && c.isLog:
		return 0, r.Errorf(c.k, "the %s is infinite; correct it, or delete the row", c.noun)
	case math.IsInf(v, 1):
		return 0, r.Errorf(c.k, "the %s is infinite; if it overflowed, store its logarithm and use --log-%s", c.noun, c.flag)
	case v < 0 && !c.isLog:
		return 0, r.Errorf(c.k, "the %s %v is negative; if the column holds logarithms, use --log-%s", c.noun, v, c.flag)
	}
	c.low, c.high = min(c.low, v), max(c.high, v)
	if !c.isLog {
		cell := [1]float64{v}
		_, _ = ess.Log(cell[:], cell[:]) // It is finite and not negative.
		v = cell[0]
	}
	if c.flag != "behavior" {
		return v, nil
	}
	if math.IsInf(v, -1) {
		return 0, r.Errorf(c.k, "the behaviour probability is 0, so this row could not have been logged; if it was rounded to 0, store more digits")
	}
	return -v, nil
}

// doubt returns a warning if, once read, the column seems to be on the other scale.
func (c weightColumn) doubt(name string) string {
	switch {
	case c.guessed:
		return fmt.Sprintf("column %s was taken to hold plain weights; give --weights to confirm that, or --log-weights", name)
	case !c.isLog && looksLogarithmic(name):
		return fmt.Sprintf("column %s was read as plain numbers; if it holds logarithms, as its name suggests, use --log-%s", name, c.flag)
	case c.isLog && c.flag != "weights" && c.low == 0 && c.high > 0:
		return fmt.Sprintf("column %s has no negative number, which is odd for log-probabilities; if it holds plain ones, use --%s", name, c.flag)
	}
	return ""
}
