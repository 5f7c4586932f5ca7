// Kish runs particle filters on tables, fits state-space models and checks importance
// weights. Start with "kish demo".
package main

import (
	"os"
	"slices"

	"github.com/kish-smc/kish/cmd/kish/internal/filtercmd"
	"github.com/kish-smc/kish/cmd/kish/internal/fitcmd"
	"github.com/kish-smc/kish/cmd/kish/internal/trackcmd"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/cmd/kish/internal/weightscmd"
)

var commands = slices.Concat(filtercmd.Commands, trackcmd.Commands, fitcmd.Commands, weightscmd.Commands)

func main() { os.Exit(ui.Main(commands)) }
