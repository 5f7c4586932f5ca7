package weightscmd

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/table"
)

// weightColumn is a column of weights or probabilities, or of their logarithms.
type weightColumn struct {
	k           int
	flag, noun  string // the flag is that of the plain form, without its dashes
	isLog       bool
	low, high   float64 // of the cells so far, and 0
	denominator bool
	guessed     bool // neither a flag nor its name says what it holds
}

var (
	weightName    = regexp.MustCompile(`^(sample|sampling|survey|importance)?(p?w|wt|wgt|p?weights?)$`)
	logWeightName = regexp.MustCompile(`^(lw|(log|ln)(sample|sampling|survey|importance)?(w|wt|wgt|weights?|r|ratios?))$`)
)

func looksLogarithmic(name string) bool {
	return logWeightName.MatchString(table.Fold(strings.Trim(strings.ReplaceAll(name, "(", ""), ")")))
}

// findWeightColumns returns one column, or a target and a behaviour column. Those in
// taken have another use.
func findWeightColumns(r *table.Reader, f essFlags, taken ...int) ([]weightColumn, error) {
	var columns []weightColumn
	for _, form := range []struct {
		plain, log string
		weightColumn
	}{
		{f.weights, f.logWeights, weightColumn{flag: "weights", noun: "weight"}},
		{f.target, f.logTarget, weightColumn{flag: "target", noun: "probability"}},
		{f.behavior, f.logBehavior, weightColumn{flag: "behavior", noun: "probability", denominator: true}},
	} {
		c, flag := form.weightColumn, "--"+form.flag
		if c.isLog = form.log != ""; c.isLog {
			flag = "--log-" + form.flag
		}
		var err error
		if c.k, err = optionalColumn(r, cmp.Or(form.plain, form.log), flag); err != nil {
			return nil, err
		}
		if c.k >= 0 {
			columns = append(columns, c)
		}
	}
	if columns != nil {
		return columns, nil
	}
	name := func(k int) string { return r.Columns()[k].Name }
	candidates := slices.DeleteFunc(r.Numbers(), func(k int) bool { return slices.Contains(taken, k) })
	if len(r.Columns()) == 1 {
		candidates = []int{0} // so that a cell which is no number is refused with its line
	}
	unnamed := func(k int) bool { return !weightName.MatchString(table.Fold(name(k))) && !looksLogarithmic(name(k)) }
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, unnamed)
	}
	if len(candidates) != 1 {
		return nil, usage.Errorf("which column of %s has the weights? Its columns are %s; give --weights or --log-weights, "+
			"or --target with --behavior", r.Name(), r.List())
	}
	k := candidates[0]
	return []weightColumn{{k: k, flag: "weights", noun: "weight", isLog: looksLogarithmic(name(k)), guessed: unnamed(k)}}, nil
}

// optionalColumn returns -1 for a flag that was not given.
func optionalColumn(r *table.Reader, name, flag string) (int, error) {
	if name == "" {
		return -1, nil
	}
	return r.Column(name, flag)
}

// logFactor returns what the current row's cell adds to its log weight.
func (c *weightColumn) logFactor(r *table.Reader) (float64, error) {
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
		if _, err := ess.Log(cell[:], cell[:]); err != nil {
			return 0, r.Errorf(c.k, "%w", err)
		}
		v = cell[0]
	}
	if !c.denominator {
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

// weightFormula says how the weights were made, such as "exp(new − old)".
func weightFormula(r *table.Reader, columns []weightColumn) string {
	var names []string
	for _, c := range columns {
		names = append(names, r.Columns()[c.k].Name)
	}
	if columns[0].isLog {
		return "exp(" + strings.Join(names, " − ") + ")"
	}
	return strings.Join(names, " ÷ ")
}

// valueFlags name a column to take the weighted mean of.
type valueFlags struct {
	value string
	span  valueRange
}

func (f *valueFlags) addValueFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.value, "value", "", "estimate the weighted mean of this `COLUMN`")
	cmd.Flags().Var(&f.span, "range", "the lowest and highest possible value, for a 95% Hoeffding bound")
}

// valueRange is the flag --range. The zero value is no range.
type valueRange struct{ low, high float64 }

func (v *valueRange) Type() string { return "LO,HI" }

func (v *valueRange) String() string {
	if !v.isSet() {
		return ""
	}
	return fmt.Sprintf("%v,%v", v.low, v.high)
}

func (v *valueRange) Set(text string) error {
	low, high, _ := strings.Cut(text, ",")
	var lowErr, highErr error
	v.low, lowErr = strconv.ParseFloat(strings.TrimSpace(low), 64)
	v.high, highErr = strconv.ParseFloat(strings.TrimSpace(high), 64)
	if lowErr != nil || highErr != nil || !v.isSet() || math.IsInf(v.high-v.low, 0) {
		return errors.New("give two finite numbers, the lower first, such as 0,1")
	}
	return nil
}

func (v *valueRange) isSet() bool { return v.low < v.high }

func (v *valueRange) excludes(x float64) bool { return v.isSet() && (x < v.low || x > v.high) }

// read returns the current row's value, or NaN if it is missing.
func (v *valueRange) read(r *table.Reader, k int) (float64, error) {
	x, err := r.Float(k)
	switch {
	case err != nil:
		return 0, err
	case math.IsInf(x, 0):
		return 0, r.Errorf(k, "the value is infinite; correct it, or leave the cell empty")
	case v.excludes(x):
		return 0, r.Errorf(k, "%v is outside --range %s; the range must cover every possible value", x, v)
	}
	return x, nil
}
