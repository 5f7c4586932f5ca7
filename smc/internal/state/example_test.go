package state_test

import (
	"bytes"
	"fmt"

	"github.com/kish-smc/kish/smc/internal/state"
)

func Example() {
	type particle struct {
		level float64
		mode  int64
	}
	var file bytes.Buffer
	fmt.Println(state.Write(&file, []particle{{1.5, 2}, {-3, 4}}))
	fmt.Println(state.Read[particle](nil, &file, 2))
	// Output:
	// <nil>
	// [{1.5 2} {-3 4}] <nil>
}
