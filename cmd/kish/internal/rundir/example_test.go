package rundir_test

import (
	"fmt"

	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
)

func ExampleDifferences() {
	type settings struct {
		Seed  uint64             `json:"seed"`
		Param map[string]float64 `json:"param"`
	}
	differences, _ := rundir.Differences(
		settings{1 << 60, nil},
		settings{1<<60 + 1, map[string]float64{"rho": 0.9}},
	)
	for _, d := range differences {
		fmt.Printf("%s: %q, now %q\n", d.Name, d.Old, d.New)
	}
	// Output:
	// param rho: "", now "0.9"
	// seed: "1152921504606846976", now "1152921504606846977"
}
