package run

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

// A Forecast is the prediction of a row past the last.
type Forecast struct {
	Row          series.Row
	smc.Forecast              // with the quantiles at 5%, 50% and 95%
	Inner        smc.Forecast // the same with those at 25% and 75%
}

func (j *job) forecastNeedsInputs() bool { return j.Forecast > 0 && len(j.model.Text.Inputs()) > 0 }

// futureRows takes the times and inputs from the table's last rows if the model needs inputs.
func (r *runner) futureRows() (rows []series.Row, _ error) {
	if !r.job.forecastNeedsInputs() {
		for k := range r.Forecast {
			rows = append(rows, r.data.Future(k+1))
		}
		return rows, nil
	}
	wanted, observed := words.Plural(r.Forecast, "row"), r.data.Observed()
	if len(observed) == 0 {
		r.Rows.Warn("future", "the model observes no column, so the forecast takes the last %s as the future, and does not weigh there", wanted)
	}
	if rows = r.future[:min(r.Forecast, len(r.future))]; len(rows) == r.Forecast {
		return rows, nil
	}
	err := lacksFuture(r.data, r.Forecast, len(rows))
	if len(rows) == 0 {
		return nil, err
	}
	r.Rows.Warn("short forecast", "%v, so the forecast stops there", err)
	return rows, nil
}

func (r *runner) forecast(ctx context.Context) error {
	rows, err := r.futureRows()
	if len(rows) == 0 {
		return err
	}
	ahead, err := r.answerer().Forecast(ctx, modelRows(rows), 0.05, 0.25, 0.5, 0.75, 0.95)
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("the forecast fails at horizon %d: %w", len(ahead)+1, err))
	}
	for k, f := range ahead {
		inner := f
		f.State, inner.State = unzip(r.data.Locate(f.State))
		f.Measurement, inner.Measurement = unzip(f.Measurement)
		r.result.Forecast = append(r.result.Forecast, Forecast{rows[k], f, inner})
	}
	return nil
}

// unzip deals five quantiles out in turn.
func unzip(summaries []smc.Summary) (outer, inner []smc.Summary) {
	outer, inner = slices.Clone(summaries), slices.Clone(summaries)
	for k, s := range summaries {
		q := s.Quantiles
		outer[k].Quantiles, inner[k].Quantiles = []float64{q[0], q[2], q[4]}, []float64{q[1], q[3]}
	}
	return outer, inner
}

// CheckForecast says, before a fit, whether a forecast after it would lack the future inputs.
func CheckForecast(data *catalog.Panel, rows int) error {
	for _, m := range data.Members {
		if len(m.Data) == 0 {
			continue
		}
		observed := m.Data[len(m.Data)-1].Values[:len(m.Observed())]
		if len(m.Text.Inputs()) > 0 && slices.ContainsFunc(observed, func(v float64) bool { return !math.IsNaN(v) }) {
			return lacksFuture(m.Series, rows, 0)
		}
	}
	return nil
}

func lacksFuture(data *catalog.Series, wanted, has int) error {
	return fmt.Errorf("--forecast %d needs the future values of %s: end %s with %s that give them and leave %s empty; it has %d",
		wanted, strings.Join(data.Text.Inputs(), ", "), data.Rows.Name(), words.Plural(wanted, "row"), strings.Join(data.Observed(), ", "), has)
}

func modelRows(rows []series.Row) []lang.Row {
	converted := make([]lang.Row, len(rows))
	for i, row := range rows {
		converted[i] = catalog.Row(row)
	}
	return converted
}
