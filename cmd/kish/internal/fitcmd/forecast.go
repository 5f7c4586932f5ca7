package fitcmd

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/cmd/kish/internal/filtercmd"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/smc/fit"
)

// forecast does what "kish filter --params --forecast" would with the fit's JSON. It returns nil
// if none is asked for.
func (r *fitRun) forecast(ctx context.Context, result *fit.Result, out fitOutputs) (*filtercmd.Forecast, error) {
	if out.forecast == 0 {
		return nil, nil
	} else if ctx.Err() != nil {
		r.a.Warn("forecast", "there is no forecast, as the fit was interrupted; kish filter --params makes one from its JSON")
		return nil, nil
	}
	s, m := r.spec.Settings, r.model.Clone()
	for _, p := range result.Parameters {
		if !s.isOwn(p.Name) {
			_ = m.Set(p.Name, p.Value, catalog.FromFile) // The name is the model's own.
		}
	}
	for key, own := range s.givenGroups() {
		for name, value := range own {
			_ = m.Set(name+"["+key+"]", value, catalog.FromFile) // Likewise.
		}
	}
	if err := m.SetFit(result); err != nil {
		return nil, err
	}
	t, rows, err := r.open(ctx, s.Data, r.spec.Inputs[dataInput])
	if err != nil {
		return nil, err
	}
	defer t.Close()
	flags := *r.flags
	flags.Particles, flags.Rows = 0, rows // The fit's are enough for a likelihood, and not for bands.
	flags.Rows.Warn = func(kind, format string, args ...any) {
		if !r.warned[kind] {
			r.a.Warn(kind, format, args...)
		}
	}
	files := ui.OutFlags{Path: out.forecastOut, Plot: out.Plot}
	if out.forecastOut == ui.Stdio || out.Path == "" {
		files.Format = out.Format
	}
	forecast, err := filtercmd.RunForecast(ctx, r.a, m, t, flags, files, out.forecast)
	if err != nil {
		return nil, fmt.Errorf("the fit is done, but its forecast failed: %w", cmp.Or(ctx.Err(), err))
	}
	return forecast, nil
}
