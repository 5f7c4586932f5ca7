package ui

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/catalog"
)

// CompleteModel is shell completion for the arguments MODEL and DATA.
func CompleteModel(_ *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var choices []cobra.Completion
	for _, name := range catalog.Names() {
		if m, err := catalog.Load(name); err == nil && len(args) == 0 && strings.HasPrefix(name, prefix) {
			choices = append(choices, cobra.CompletionWithDesc(name, m.About()))
		}
	}
	return choices, cobra.ShellCompDirectiveDefault
}

// completeParam is shell completion for -p.
func completeParam(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var choices []cobra.Completion
	if len(args) > 0 {
		if m, err := catalog.Load(args[0]); err == nil {
			for _, name := range m.ParameterNames() {
				choices = append(choices, name+"=")
			}
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
