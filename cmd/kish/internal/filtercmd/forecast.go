package filtercmd

import (
	"context"
	"fmt"
	"io"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/table"
)

// MaxForecast limits --forecast.
const MaxForecast = 100_000

// A Forecast is what "kish filter --forecast" finds, for the summary of another command.
type Forecast struct{ r report }

// RunForecast looks so many rows past those of t, and writes the table and the fan chart.
func RunForecast(ctx context.Context, a *ui.App, m *catalog.Model, t *table.Reader, flags ui.ModelFlags, out ui.OutFlags, rows int) (*Forecast, error) {
	f := &filterFlags{model: flags, out: out, options: run.Options{Forecast: rows}}
	r, err := f.filter(ctx, a, m, t)
	if err != nil {
		return nil, err
	}
	return &Forecast{r}, nil
}

// AddTo adds the key "forecast" to an object, or to each of its groups.
func (f *Forecast) AddTo(o ui.Object) {
	groups, _ := o["groups"].([]ui.Object)
	byKey := map[any]*run.Result{}
	for _, g := range f.r.Groups {
		byKey[g.Group] = g
	}
	for _, group := range groups {
		if g := byKey[group["group"]]; g != nil {
			f.r.of(g).addForecast(group)
		}
	}
	f.r.addForecast(o)
}

// Describe writes the forecast's part of a summary.
func (f *Forecast) Describe(w io.Writer) {
	if f.r.Draws > 0 {
		fmt.Fprintf(w, "\nThe forecast averages over %s of the parameters.\n", words.Plural(f.r.Draws, "draw"))
	} else {
		fmt.Fprintln(w, "\nThe forecast takes the estimates as known, so its bands leave out their uncertainty.")
	}
	if f.r.describeForecast(w); f.r.Groups != nil {
		fmt.Fprintln(w, "That of each series is in --forecast-out and --json.")
	}
}

func (r report) addForecast(o ui.Object) {
	var ahead []ui.Object
	for k, f := range r.Forecast {
		ahead = append(ahead, ui.Object{"horizon": k + 1, "time": label(f.Row), "state": stateObject(f.State), "obs": stateObject(f.Measurement)})
		o["forecast"] = ahead
	}
}

func (r report) describeForecast(w io.Writer) {
	for k, f := range r.Forecast {
		if k == 0 || k == len(r.Forecast)-1 {
			describeState(w, fmt.Sprintf("%s ahead (%s)", words.Plural(k+1, "row"), ui.Printable(label(f.Row))), withObserved(f.State, f.Measurement))
		}
	}
}
