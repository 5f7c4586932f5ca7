package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
)

// describe writes the lines that start every summary: the model, the columns, the time
// between rows and the parameters.
func (j *job) describe(w io.Writer) {
	j.describeData(w)
	j.describeParams(w)
}

func (j *job) describeData(w io.Writer) {
	fmt.Fprintf(w, "Model\t%s\n", ui.Printable(j.model.name))
	fmt.Fprintf(w, "Data\t%s, %s\n", ui.Printable(j.data.Table().Name()), words.Plural(j.data.State().Rows, "row"))
	var parts []string
	for i, name := range slices.Concat(j.model.observed, j.model.inputs) {
		column := j.data.Columns()[i]
		if i == 0 && j.flags.returns {
			column = "100·Δlog " + column
		}
		parts = append(parts, name+" = "+column)
	}
	fmt.Fprintf(w, "Columns\t%s\n", ui.Printable(strings.Join(parts, ", ")))
	j.describeOrigin(w)
	if !j.data.HasTime() {
		fmt.Fprintln(w, "Time\tno column, so dt is 1")
		return
	}
	unit := ""
	if j.data.Unit() == "" {
		unit = " in its units"
	}
	fmt.Fprintf(w, "Time\t%s, median dt %s%s\n", ui.Printable(j.data.TimeName()), j.withUnit(j.data.MedianDT()), unit)
}

func (j *job) withUnit(dt float64) string {
	unit := j.data.Unit()
	if dt == 1 && len(unit) > 2 {
		unit = strings.TrimSuffix(unit, "s")
	}
	return strings.TrimSpace(words.Short(dt) + " " + unit)
}

// result is describe for JSON.
func (j *job) result() ui.Object {
	columns := ui.Object{}
	for i, name := range slices.Concat(j.model.observed, j.model.inputs) {
		columns[name] = j.data.Columns()[i]
	}
	clock := ui.Object{"column": nil, "median_dt": j.data.MedianDT(), "unit": nil}
	if j.data.HasTime() {
		clock["column"] = j.data.TimeName()
	}
	if unit := j.data.Unit(); unit != "" {
		clock["unit"] = unit
	}
	result := ui.Object{"model": j.model.name, "columns": columns, "time": clock, "parameters": j.paramsObject(), "seed": j.flags.seed}
	if origin, ok := j.geographicOrigin(); ok {
		result["origin"] = ui.Object{"lat": origin.Lat, "lon": origin.Lon}
	}
	return result
}

func (j *job) paramsObject() ui.Object {
	params := ui.Object{}
	for i, p := range j.model.params {
		params[p.Name] = ui.Object{"value": j.values[i], "from": j.origin[i]}
	}
	return params
}
