package run_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/table"
)

// This is "kish filter local-level nile.csv --forecast 10".
func ExampleFilter() {
	model, err := catalog.Load("local-level")
	if err != nil {
		log.Fatal(err)
	}
	rows, err := table.Open("../data/nile.csv", table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer rows.Close()
	result, err := run.Filter(context.Background(), model, rows, run.Options{Settings: run.Settings{Seed: 1}, Forecast: 10})
	if err != nil {
		log.Fatal(err)
	}
	ahead := result.Forecast[9]
	fmt.Printf("log-likelihood %.0f; the level in %s is about %.2g\n", result.LogLikelihood, ahead.Row.Label, ahead.State[0].Mean)
	// Output: log-likelihood -641; the level in 1980 is about 7.5e+02
}
