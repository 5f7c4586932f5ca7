package run

import (
	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc/fit"
)

// Problem returns the problem of fitting a model to the series of a table, for fit.Run.
// The fit chooses the particles, seeds and workers.
func Problem(data *catalog.Panel, s Settings) (p fit.Problem[float64, lang.Row], err error) {
	if p.Filter, err = s.For(data.Typical).options(); err != nil {
		return p, err
	}
	for _, parameter := range data.Typical.Parameters {
		p.Parameters = append(p.Parameters, parameter.Parameter)
	}
	for _, m := range data.Members {
		p.Series = append(p.Series, fit.Series[lang.Row]{Name: m.Rows.Key(), Data: modelRows(m.Data), Own: m.Own})
	}
	p.Build = data.Typical.Build
	p.RowName = func(step int) string {
		k := 0
		for ; step >= len(data.Members[k].Data); k++ {
			step -= len(data.Members[k].Data)
		}
		return data.Members[k].Rows.Where(data.Members[k].Data[step])
	}
	return p, nil
}
