package filtercmd

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/smooth"
)

func newSmoothCommand(a *ui.App) *cobra.Command {
	var lag int
	var method, maxMemory string
	s := &run.Smoothing{Reserved: func(need string) { fmt.Fprintln(a.Stderr, "note:", need) }}
	f := filterFlags{options: run.Options{Smooth: s}}
	cmd := &cobra.Command{
		Use:   "smooth MODEL DATA",
		Short: "Estimate the hidden state at each row from the later rows too",
		Long: `Filter DATA, and then draw paths backwards through it, so that the estimate at each row
uses all the rows. With --lag it uses only so many later ones, in memory that does not
grow, and a pipe's rows are answered as soon as those have arrived.`,
		Example: `  kish smooth local-level nile.csv --plot level.png
  kish smooth sv dax.csv --paths 1000 --out volatility.csv
  sensor | kish smooth cv - --lag 10 --out -`,
		Args: ui.Arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			limit, err := humanize.ParseBytes(maxMemory)
			if err != nil || limit == 0 || limit > math.MaxInt64 {
				return usage.Errorf("--max-memory %s: give a size such as 500MB or 8GB", maxMemory)
			}
			s.MaxBytes, s.Method = int64(limit), map[string]smooth.Method{"backward": smooth.Backward, "ancestral": smooth.Ancestral}[method]
			if cmd.Flags().Changed("lag") {
				s.Lag = &lag
			}
			return f.runFile(cmd.Context(), a, args[0], args[1])
		},
	}
	f.add(cmd)
	ui.CountVar(cmd, &s.Paths, "paths", "", 0, 1, smc.MaxParticles, "the number of paths (default as many as particles)")
	ui.ChoiceVar(cmd, &method, "method", "", []string{"backward", "ancestral"}, "how to draw paths, by default backward if the model allows")
	ui.CountVar(cmd, &lag, "lag", "", 0, 0, math.MaxInt32-1, "use only the N rows after each, and draw no paths")
	cmd.Flags().StringVar(&maxMemory, "max-memory", "2GB", "refuse a history over this `SIZE`")
	return cmd
}
