package series_test

import (
	"fmt"
	"strings"

	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

func Example() {
	t, _ := table.NewReader(strings.NewReader("Date,Level\n2020-01-31,5\n2020-02-03,\n"), "gauge.csv", table.Options{})
	r, _ := series.New(t, series.Needs{Observed: []string{"y"}}, series.Options{})
	for row, err := r.Next(); err == nil; row, err = r.Next() {
		fmt.Println(row.Label, row.DT, r.Unit(), row.Values)
	}
	// Output:
	// 2020-01-31 0 days [5]
	// 2020-02-03 3 days [NaN]
}
