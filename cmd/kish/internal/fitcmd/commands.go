// Package fitcmd is "kish fit", and the commands that work on its run folders.
package fitcmd

import "github.com/kish-smc/kish/cmd/kish/internal/ui"

// Commands are those of this package.
var Commands = []ui.Command{newFitCommand, newStatusCommand, newMergeCommand, newUnitCommand}
