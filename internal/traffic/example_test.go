package traffic_test

import (
	"fmt"

	"github.com/kish-smc/kish/internal/traffic"
)

func ExampleCrossing() {
	paths, scans := traffic.Crossing(1, 2)
	truth := traffic.Truth(paths)
	fmt.Println(len(paths), "targets in", len(scans), "scans; the truth scores", truth.GOSPA(truth))
	// Output: 24 targets in 150 scans; the truth scores 0
}
