package parquet_test

import (
	"fmt"
	"log"

	"github.com/kish-smc/kish/table"
	"github.com/kish-smc/kish/table/parquet"
)

func Example() {
	r, err := table.Open("testdata/gauge.parquet", table.Options{Decoders: []table.Decoder{parquet.Decoder{}}})
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	for r.Next() {
		level, err := r.Float(r.Find("level"))
		fmt.Println(r.Text(r.Find("date")), level, err)
	}
	// Output:
	// 2020-01-31 1.125 <nil>
	// 2020-02-01 NaN <nil>
	// 2020-02-02 30 <nil>
}
