package run

import (
	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc/fit"
)

// Problem takes all the rows of a series, and returns the problem of fitting its model to
// them, for fit.Run. The fit chooses the particles, seeds and workers.
func Problem(data *catalog.Series, s Settings) (p fit.Problem[float64, lang.Row], err error) {
	if p.Filter, err = s.For(data).options(); err != nil {
		return p, err
	}
	rows, err := data.All()
	for _, parameter := range data.Parameters {
		p.Parameters = append(p.Parameters, parameter.Parameter)
	}
	p.Build, p.Data = data.Build, modelRows(rows)
	p.RowName = func(step int) string { return data.Rows.Where(rows[step]) }
	return p, err
}
