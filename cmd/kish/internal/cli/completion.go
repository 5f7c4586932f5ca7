package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// completeModel is shell completion for the arguments MODEL and DATA.
func completeModel(_ *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var choices []cobra.Completion
	for _, m := range builtIns() {
		if len(args) == 0 && strings.HasPrefix(m.name, prefix) {
			choices = append(choices, cobra.CompletionWithDesc(m.name, m.about))
		}
	}
	return choices, cobra.ShellCompDirectiveDefault
}

// completeParam is shell completion for -p.
func completeParam(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var choices []cobra.Completion
	if len(args) > 0 {
		if m, err := loadModel(args[0]); err == nil {
			for _, name := range m.paramNames() {
				choices = append(choices, name+"=")
			}
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
