package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/table"
)

func newDemoCommand(a *ui.App) *cobra.Command {
	f := filterFlags{replicates: 1, out: ui.OutFlags{Plot: "kish-demo.png"}}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Filter seven years of real DAX returns, and plot their volatility",
		Long: `Run the stochastic-volatility model through 1,859 daily returns of the DAX index,
1991–1998, which are built in, and draw the volatility and the ESS over time.`,
		Example: `  kish demo
  kish demo -n 1e5 --plot dax.pdf`,
		Args: ui.Arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error { return demo(cmd.Context(), a, &f) },
	}
	f.out.AddPlot(cmd, "where to draw")
	f.out.Add(cmd, "write each day's estimates")
	f.model.addParams(cmd)
	f.model.addFilter(cmd)
	return cmd
}

func demo(ctx context.Context, a *ui.App, f *filterFlags) error {
	m, err := loadModel("sv")
	if err != nil {
		return err
	}
	j, err := newJob(a, m, &f.model)
	if err != nil {
		return err
	}
	if err := f.out.Check(f.model.paramsFile); err != nil {
		return err
	}
	t, err := daxTable()
	if err != nil {
		return err
	}
	if err := j.attach(t); err != nil {
		return err
	}
	run := &filterRun{job: j, flags: f}
	if err := run.execute(ctx); err != nil {
		return err
	}
	return run.report(func(w io.Writer) {
		fmt.Fprint(w, `
vol is the standard deviation of a day's return, in percent. ESS, the effective sample
size, is how many particles still count. On day 35 the index fell by 9.6%, which few
particles had thought possible.
`)
		if f.out.Plot != "" {
			fmt.Fprintf(w, "\nThe plot is in %s.\n", ui.Printable(f.out.Plot))
		}
		fmt.Fprintln(w, "Next, try your own prices: kish filter sv prices.csv --returns --plot vol.png")
	})
}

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
