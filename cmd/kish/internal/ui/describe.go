package ui

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/words"
)

// DescribeData writes the lines that start every summary: the model, the columns and the
// time between rows. Of many series, s is one, and steps counts the rows of all.
func (f *ModelFlags) DescribeData(w io.Writer, s *catalog.Series, steps, count int) {
	rows := s.Rows
	fmt.Fprintf(w, "Model\t%s\n", Printable(s.Name))
	fmt.Fprintf(w, "Data\t%s, %s", Printable(rows.Table().Name()), words.Plural(steps, "row"))
	if rows.By() != "" {
		fmt.Fprintf(w, " in %s series by %s", words.Count(count), Printable(rows.By()))
	}
	fmt.Fprintln(w)
	var parts []string
	for i, name := range s.Needs().Names() {
		column := rows.Columns()[i]
		if i == 0 && f.Rows.Returns {
			column = "100·Δlog " + column
		}
		if ArrayOf(name) != "" && name == column {
			parts = append(parts, name)
		} else {
			parts = append(parts, name+" = "+column)
		}
	}
	if column := rows.OptionalColumn(); column != "" {
		parts = append(parts, "accuracy = "+column)
	}
	fmt.Fprintf(w, "Columns\t%s\n", Printable(strings.Join(Abridged(parts), ", ")))
	if file, ok := s.Files()[catalog.Covariates]; ok {
		fmt.Fprintf(w, "Covariates\t%s, from %s\n", strings.Join(Abridged(s.Text.Covariates()), ", "), Printable(file.Name))
	}
	if origin := s.Track.Origin; origin != nil && rows.By() != "" {
		fmt.Fprintln(w, "\tprojected to metres east (x) and north (y) of each series' first fix")
	} else if origin != nil {
		fmt.Fprintf(w, "\tprojected to metres east (x) and north (y) of latitude %v, longitude %v\n", origin.Lat, origin.Lon)
	}
	if !rows.HasTime() {
		fmt.Fprintln(w, "Time\tno column, so dt is 1")
		return
	}
	fmt.Fprintf(w, "Time\t%s, median dt %s", Printable(rows.TimeName()), rows.WithUnit(rows.MedianDT()))
	if rows.Unit() == "" {
		fmt.Fprint(w, " in its units")
	}
	if rows.By() != "" {
		fmt.Fprintf(w, " (%s %.40s)", Printable(rows.By()), Printable(rows.Key()))
	}
	fmt.Fprintln(w)
}

// DataObject is [ModelFlags.DescribeData] and the parameters, for JSON.
func (f *ModelFlags) DataObject(s *catalog.Series) Object {
	columns := Object{}
	for i, name := range s.Needs().Names() {
		columns[name] = s.Rows.Columns()[i]
	}
	if column := s.Rows.OptionalColumn(); column != "" {
		columns["accuracy"] = column
	}
	clock := Object{"column": nil, "median_dt": s.Rows.MedianDT(), "unit": nil}
	if s.Rows.HasTime() {
		clock["column"] = s.Rows.TimeName()
	}
	if unit := s.Rows.Unit(); unit != "" {
		clock["unit"] = unit
	}
	result := Object{"model": s.Name, "columns": columns, "time": clock, "parameters": ParamsObject(s.Parameters), "seed": f.Seed}
	if s.Track.Origin != nil {
		result["origin"] = s.Track.Origin
	}
	return result
}

// ParamsObject is [ModelFlags.DescribeParams] for JSON.
func ParamsObject(params []catalog.Parameter) Object {
	object := Object{}
	for _, p := range params {
		object[p.Name] = Object{"value": p.Value, "from": p.From}
	}
	return object
}

// DescribeParams lists parameters by where they came from, and then those in which series differ.
func (f *ModelFlags) DescribeParams(w io.Writer, label string, params []catalog.Parameter, own ...string) {
	for _, group := range []struct {
		from catalog.Origin
		note string
	}{
		{catalog.Given, ""},
		{catalog.FromFile, " (from " + Printable(f.ParamsFile) + ")"},
		{catalog.FromData, " (unfitted defaults, scaled from the data)"},
		{catalog.ByDefault, " (unfitted defaults)"},
	} {
		var settings []string
		for _, array := range Arrays(params, func(a, b catalog.Parameter) bool { return a.From == b.From }) {
			if array.First.From == group.from {
				settings = append(settings, array.Name+"="+array.Values)
			}
		}
		if settings != nil {
			fmt.Fprintf(w, "%s\t%s%s\n", label, strings.Join(settings, " "), group.note)
			label = ""
		}
	}
	if len(own) > 0 {
		note := "unfitted defaults, scaled from each series"
		if f.HasOwn {
			note = "each series has its own"
		}
		fmt.Fprintf(w, "%s\t%s (%s)\n", label, strings.Join(own, " "), note)
	}
}

// DescribeDraws says whether a result takes in the uncertainty of parameters from --params.
func (f *ModelFlags) DescribeDraws(w io.Writer, draws int) {
	if draws > 0 {
		fmt.Fprintf(w, "Posterior\taveraged over %s of the parameters, whose means are above\n", words.Plural(draws, "draw"))
	} else if f.ParamsFile != "" {
		fmt.Fprintln(w, "\ttaken as known, so the results leave out their uncertainty")
	}
}

// ParamText writes a parameter's value.
func ParamText(v float64) string {
	if math.Abs(v) >= 1e6 {
		return words.Short(v)
	}
	return strconv.FormatFloat(v, 'g', 6, 64)
}
