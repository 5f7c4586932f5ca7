package ui

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
)

// Arguments accepts exactly the named arguments.
func Arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return usage.Errorf("missing %s; the form is %s", strings.Join(names[len(args):], " and "), cmd.UseLine())
		case len(args) > len(names):
			return usage.Errorf("unexpected argument %q; the form is %s", args[len(names)], cmd.UseLine())
		}
		return nil
	}
}

// countValue is a whole-number flag that accepts 1e5, 10_000 and 10,000.
type countValue struct {
	n           *int
	least, most int
}

// CountVar adds a flag for a whole number from least to most.
func CountVar(cmd *cobra.Command, n *int, name, shorthand string, value, least, most int, help string) {
	*n = value
	cmd.Flags().VarP(countValue{n, least, most}, name, shorthand, help)
}

func (v countValue) String() string { return strconv.Itoa(*v.n) }
func (countValue) Type() string     { return "N" }

func (v countValue) Set(text string) error {
	plain := strings.ReplaceAll(text, "_", "")
	if n, err := strconv.Atoi(strings.ReplaceAll(plain, ",", "")); err == nil && words.Count(n) == plain {
		plain = strconv.Itoa(n)
	}
	x, err := strconv.ParseFloat(plain, 64)
	if err != nil || x != math.Floor(x) || x < float64(v.least) || x > float64(v.most) || x >= math.MaxInt {
		return fmt.Errorf("give a whole number from %s to %s", words.Count(v.least), words.Count(v.most))
	}
	*v.n = int(x)
	return nil
}

// choiceValue is a flag that takes one of a few words.
type choiceValue struct {
	chosen  *string
	name    string
	choices []string
}

// ChoiceVar adds a flag that takes one of the choices, and completes them.
func ChoiceVar(cmd *cobra.Command, s *string, name, value string, choices []string, help string) {
	*s = value
	cmd.Flags().Var(choiceValue{s, name, choices}, name, help+": "+strings.Join(choices, ", "))
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func (v choiceValue) String() string { return *v.chosen }
func (choiceValue) Type() string     { return "NAME" }

func (v choiceValue) Set(text string) error {
	if !slices.Contains(v.choices, strings.ToLower(text)) {
		return usage.Unknown(v.name, text, v.choices)
	}
	*v.chosen = strings.ToLower(text)
	return nil
}
