package testkit_test

import (
	"fmt"
	"testing"

	"github.com/kish-smc/kish/internal/testkit"
)

func ExampleColumn() {
	t := new(testing.T) // a test passes its own
	flow := testkit.Column(t, "nile.csv", "flow")
	fmt.Println(len(flow), flow[0])
	// Output: 100 1120
}
