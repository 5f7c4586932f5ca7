package table_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/kish-smc/kish/table"
)

func Example() {
	const file = "River gauge\n\nYear;Flow\n1871;1.120,5\n1872;NA\n"
	r, err := table.NewReader(strings.NewReader(file), "nile.csv", table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	flow := r.Find("flow")
	for r.Next() {
		v, err := r.Float(flow)
		fmt.Println(r.Line(), v, err)
	}
	// Output:
	// 4 1120.5 <nil>
	// 5 NaN <nil>
}
