// Kish runs particle filters on tables, fits state-space models and checks importance
// weights. Start with "kish demo".
package main

import (
	"os"

	"github.com/kish-smc/kish/cmd/kish/internal/cli"
)

func main() { os.Exit(cli.Main()) }
