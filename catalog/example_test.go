package catalog_test

import (
	"fmt"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

func ExampleModel_Read() {
	model, _ := catalog.Load("local-level")
	_ = model.Set("obs_sd", 120, catalog.Given)
	rows, _ := table.Open("../data/nile.csv", table.Options{})
	defer rows.Close()
	nile, _ := model.Read(rows, series.Options{}, nil)
	for _, p := range nile.Parameters {
		fmt.Println(p.Name, p.Value, p.From)
	}
	// Output:
	// x0 1120 data
	// x0_sd 502 data
	// level_sd 74.4 data
	// obs_sd 120 flag
}
