// Package filtercmd is the commands that run a model at given parameters, or describe it.
package filtercmd

import "github.com/kish-smc/kish/cmd/kish/internal/ui"

// Commands are those of this package.
var Commands = []ui.Command{newDemoCommand, newModelsCommand, newFilterCommand, newSmoothCommand, newSimulateCommand}
