package shift_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/ess/shift"
)

func ExampleFit() {
	// A poll reached four townspeople for each villager, where the real ratio is one to one.
	poll := []shift.Column{{Name: "home", Categories: slices.Repeat([]string{"town", "town", "town", "town", "village"}, 200)}}
	census := []shift.Column{{Name: "home", Categories: slices.Repeat([]string{"town", "village"}, 500)}}

	result, err := shift.Fit(context.Background(), poll, census, shift.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, b := range result.Balance {
		fmt.Printf("%s: %.2f, weighted %.2f, target %.2f\n", b.Label(), b.Source.Mean, b.Weighted.Mean, b.Target.Mean)
	}
	fmt.Printf("ESS %.0f%%, reliable %v\n", 100*result.Diagnostics.Fraction, result.Reliable())
	// Output:
	// home = town: 0.80, weighted 0.50, target 0.50
	// home = village: 0.20, weighted 0.50, target 0.50
	// ESS 64%, reliable true
}

func ExampleFromLogDensities() {
	source, target := distuv.Normal{Mu: 0, Sigma: 1}, distuv.Normal{Mu: 2, Sigma: 1}
	logw, err := shift.FromLogDensities(nil, []float64{-1, 0, 3}, target.LogProb, source.LogProb)
	fmt.Printf("%.0f %v\n", logw, err)
	// Output: [-4 -2 4] <nil>
}
