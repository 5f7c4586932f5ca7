package ui

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
)

// suggestFlag adds the nearest flag to the error for an unknown one.
func suggestFlag(cmd *cobra.Command, err error) error {
	missing, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || missing.GetSpecifiedShortnames() != "" {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if name := words.Nearest(missing.GetSpecifiedName(), names); name != "" {
		return fmt.Errorf("%w (did you mean --%s?)", err, name)
	}
	return err
}

// checkWords finds the slips that cobra would misread or not explain: it takes -plot for -p lot.
func checkWords(root *cobra.Command, args []string) (*cobra.Command, error) {
	if len(args) > 0 && slices.Contains([]string{"forecast", "predict"}, args[0]) {
		return root, usage.Errorf("there is no command %q; to forecast K rows, run 'kish filter MODEL DATA --forecast K'", args[0])
	}
	cmd, _, _ := root.Find(args) // Running it reports an unknown command.
	for i := 0; cmd != root && i < len(args) && args[i] != "--"; i++ {
		word, _, hasValue := strings.Cut(args[i], "=")
		name := strings.TrimLeft(word, "-")
		switch flag, dashes := cmd.Flag(name), len(word)-len(name); {
		case flag == nil:
		case dashes == 1:
			return cmd, usage.Errorf("%s needs two dashes: --%s", word, name)
		case dashes == 2 && !hasValue && flag.NoOptDefVal == "":
			i++ // Its value may look like a flag.
		}
	}
	return cmd, nil
}
