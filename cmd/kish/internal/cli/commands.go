package cli

import "github.com/kish-smc/kish/cmd/kish/internal/ui"

// Commands.
var Commands = []ui.Command{newDemoCommand, newFilterCommand, newFitCommand, newMergeCommand, newModelsCommand, newSimulateCommand, newSmoothCommand, newStatusCommand, newUnitCommand}
