package filtercmd

import (
	"bytes"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/table"
)

func newDemoCommand(a *ui.App) *cobra.Command {
	f := filterFlags{out: ui.OutFlags{Plot: "kish-demo.png"}}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Filter seven years of real DAX returns, and plot their volatility",
		Long: `Run the stochastic-volatility model through 1,859 daily returns of the DAX index,
1991–1998, which are built in, and draw the volatility and the ESS over time.`,
		Example: `  kish demo
  kish demo -n 1e5 --plot dax.pdf`,
		Args: ui.Arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			closing := demoNote
			if f.out.Plot != "" {
				closing += fmt.Sprintf("\nThe plot is in %s.\n", ui.Printable(f.out.Plot))
			}
			return f.run(cmd.Context(), a, "sv", "", daxTable, closing+"Next, try your own prices: kish filter sv prices.csv --returns --plot vol.png\n")
		},
	}
	f.out.AddPlot(cmd, "where to draw")
	f.out.Add(cmd, "write each day's estimates")
	f.model.AddParams(cmd)
	f.model.AddFilter(cmd)
	return cmd
}

const demoNote = `
vol is the standard deviation of a day's return, in percent. ESS, the effective sample
size, is how many particles still count. On day 35 the index fell by 9.6%, which few
particles had thought possible, so kish did the days before it again.
`

// daxTable gives the built-in returns the form of a user's file.
func daxTable() (*table.Reader, error) {
	var text bytes.Buffer
	w := table.NewWriter(&text, table.CSV, []string{"day", "return"})
	for i, y := range data.DAX() {
		w.Int(i + 1)
		w.Float(y)
		_ = w.EndRow() // Flush returns the error.
	}
	if err := w.Flush(); err != nil {
		return nil, err
	}
	return table.NewReader(&text, "DAX returns 1991–1998", table.Options{})
}
