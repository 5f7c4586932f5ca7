// Package weightscmd is "kish ess" and "kish shift".
package weightscmd

import "github.com/kish-smc/kish/cmd/kish/internal/ui"

// Commands are those of this package.
var Commands = []ui.Command{newESSCommand, newShiftCommand}
