// Command samebits simulates, filters and smooths built-in and text models, and prints a checksum
// of every number that each run gives. Builds for different processors must print the same.
// Run it from the root of the checkout.
package main

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc64"
	"io"
	"log"
	"os"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

// The particles are not a whole number of vectors, so the loops in Go have their share.
const particles, steps = 203, 24

var simulated = []string{
	"sv", "growth", "cv", "bearings", "sir", "sv-t", "ricker", "seir",
	"models/lang/examples/local-level.kish", "internal/samebits/everything.kish",
}

// recorded are the tables that take other code: returns, degrees, many series and a rescue.
var recorded = []struct {
	model, path string
	rows        series.Options
}{
	{"sv", "docs/testdata/files/prices.csv", series.Options{Returns: true}},
	{"cv", "docs/testdata/files/drive.csv", series.Options{}},
	{"local-level", "docs/testdata/files/sites.csv", series.Options{By: "site"}},
	{"sv", "internal/samebits/crash.csv", series.Options{}},
}

func main() {
	log.SetFlags(0)
	if err := report(os.Stdout); err != nil {
		log.Fatal("samebits: ", err)
	}
}

func report(out io.Writer) error {
	for _, name := range simulated {
		model, err := catalog.Load(name)
		if err != nil {
			return err
		}
		var data bytes.Buffer
		if _, err := run.Simulate(context.Background(), model, run.Simulation{Steps: steps, Seed: 1, Out: run.Output{Writer: &data}}); err != nil {
			return err
		}
		printSum(out, "simulate "+name, data.Bytes())
		if err := filterEveryWay(out, model, name, data.Bytes(), series.Options{}); err != nil {
			return err
		}
	}
	for _, r := range recorded {
		model, err := catalog.Load(r.model)
		if err != nil {
			return err
		}
		data, err := os.ReadFile(r.path)
		if err != nil {
			return err
		}
		if err := filterEveryWay(out, model, r.path, data, r.rows); err != nil {
			return err
		}
	}
	return nil
}

func filterEveryWay(out io.Writer, model *catalog.Model, name string, data []byte, rows series.Options) error {
	forecast := 2
	if len(model.Text.Inputs()) > 0 {
		forecast = 0
	}
	for _, way := range []struct {
		name string
		run.Options
	}{
		{"filter", run.Options{Check: true, Forecast: forecast}},
		{"bootstrap", run.Options{Check: true, Replicates: 2, Settings: run.Settings{Proposal: run.Bootstrap, Gate: 5}}},
		{"smooth", run.Options{Smooth: &run.Smoothing{}}},
	} {
		way.Particles, way.Seed, way.Workers, way.Rows = particles, 1, 1, rows
		text, err := numbers(model, data, way.Options)
		if err != nil {
			return fmt.Errorf("%s %s: %w", way.name, name, err)
		}
		printSum(out, way.name+" "+name, text)
	}
	return nil
}

// numbers spells out all that a run finds. Package fmt gives each float64 a text of its own.
func numbers(model *catalog.Model, data []byte, o run.Options) (text []byte, _ error) {
	rows, err := table.FromBytes(data, "data.csv", table.Options{})
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	o.Each = func(e run.Estimate) { text = fmt.Appendln(text, e) }
	all, err := run.Filter(context.Background(), model, rows, o)
	if err != nil {
		return nil, err
	}
	for _, r := range append(all.Groups, all) {
		text = fmt.Appendln(text, r.Series.Values(), r.LogLikelihood, r.LogLikelihoodSE, r.State, r.Errors.Sums, r.Forecast, r.Rescued)
		for _, column := range model.Observed() {
			check := r.Checks[column]
			text = fmt.Appendln(text, check, check.Histogram.PValue(), check.Serial.PValue())
		}
	}
	return text, nil
}

func printSum(out io.Writer, name string, text []byte) {
	fmt.Fprintf(out, "%016x %s\n", crc64.Checksum(text, crc64.MakeTable(crc64.ECMA)), name)
}
