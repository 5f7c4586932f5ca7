package run

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

// A Forecast is the prediction of a row past the last.
type Forecast struct {
	Row series.Row
	smc.Forecast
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
	err := fmt.Errorf("--forecast %d needs the future values of %s: end %s with %s that give them and leave %s empty; it has %d",
		r.Forecast, strings.Join(r.data.Text.Inputs(), ", "), r.data.Rows.Name(), wanted, strings.Join(observed, ", "), len(rows))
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
	ahead, err := r.filter.Forecast(ctx, modelRows(rows), levels...)
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("the forecast fails at horizon %d: %w", len(ahead)+1, err))
	}
	for k := range ahead {
		ahead[k].State = r.data.Locate(ahead[k].State)
		r.result.Forecast = append(r.result.Forecast, Forecast{rows[k], ahead[k]})
	}
	return nil
}

func modelRows(rows []series.Row) []lang.Row {
	converted := make([]lang.Row, len(rows))
	for i, row := range rows {
		converted[i] = catalog.Row(row)
	}
	return converted
}
