package ess_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/kish-smc/kish/ess"
)

func ExampleFromWeights() {
	size, err := ess.FromWeights([]float64{0.5, 1, 1, 2.5})
	fmt.Printf("%.3f %v\n", size, err)
	// Output: 2.941 <nil>
}

// paretoWeights returns evenly spaced quantiles of log weights whose Pareto shape is k.
func paretoWeights(k float64) []float64 {
	logw := make([]float64, 4000)
	for i := range logw {
		logw[i] = -k * math.Log((float64(i)+0.5)/4000)
	}
	return logw
}

func ExampleDiagnoseLogWeights() {
	for _, k := range []float64{0.2, 0.9} {
		d, err := ess.DiagnoseLogWeights(paretoWeights(k))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("ESS %.0f of %d, k %.1f, reliable %v\n", d.ESS, d.N, d.Tail.K, d.Reliable())
	}
	// Output:
	// ESS 3755 of 4000, k 0.2, reliable true
	// ESS 47 of 4000, k 0.9, reliable false
}

func ExampleMeanFromLogWeights() {
	logw, _ := ess.Log(nil, []float64{1, 1, 2, 4})
	mean, err := ess.MeanFromLogWeights(logw, []float64{10, 12, 15, 20})
	fmt.Printf("%.1f ± %.1f %v\n", mean.Value, mean.SE, err)
	// Output: 16.5 ± 2.4 <nil>
}

// The log has four actions, and the target spends 40% of its time on a fifth.
func ExampleDiagnoseLogRatios() {
	logRatios := make([]float64, 1000)
	for i := range logRatios {
		logRatios[i] = math.Log(0.15 / 0.25)
	}
	d, err := ess.DiagnoseLogRatios(logRatios)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("ESS %.0f, mean ratio %.1f, reliable %v\n", d.ESS, d.MeanRatio.Value, d.Reliable())
	// Output: ESS 1000, mean ratio 0.6, reliable false
}

func ExampleSample_Summarize() {
	logw, _ := ess.Log(nil, []float64{1, 1, 2, 4, 1})
	s, err := ess.Sample{LogWeights: logw, Values: []float64{10, 12, 15, 20, math.NaN()}}.Summarize()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("ESS %.1f, mean %.1f ± %.1f, %d missing\n", s.ESS, s.Mean.Value, s.Mean.SE, s.Missing)
	// Output: ESS 3.5, mean 16.5 ± 2.4, 1 missing
}

// Each episode gets the product of its steps' ratios, and the sum of their rewards.
func ExampleTable() {
	table := ess.Table{Episodes: true, Values: true}
	for _, step := range []ess.Row{
		{Episode: "a", LogWeight: math.Log(2), Value: 1},
		{Episode: "b", LogWeight: math.Log(1), Value: 10},
		{Episode: "a", LogWeight: math.Log(1.5), Value: 1},
	} {
		if err := table.Add(step); err != nil {
			log.Fatal(err)
		}
	}
	whole, _, err := table.Summarize(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d episodes, ESS %.1f, mean return %.0f\n", whole.N, whole.ESS, whole.Mean.Value)
	// Output: 2 episodes, ESS 1.6, mean return 4
}

// Pupils of one school are alike, so 40 of them tell little more than their 4 schools do.
func ExampleDesign() {
	table := ess.Table{Values: true, Clusters: true}
	for pupil := range 40 {
		school := pupil / 10
		if err := table.Add(ess.Row{Cluster: fmt.Sprint(school), Value: float64(10*school + pupil%2)}); err != nil {
			log.Fatal(err)
		}
	}
	whole, _, err := table.Summarize(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f ± %.1f, design effect %.0f\n", whole.Mean.Value, whole.Mean.SE, whole.Design.Effect)
	// Output: 15.5 ± 6.5, design effect 13
}

func ExampleAccumulator() {
	var first, second ess.Accumulator // one for each worker
	_ = first.AddLogWeight(-1000)
	_ = second.AddLogWeight(-1001)
	first.Merge(second)
	fmt.Printf("%.3f of %d\n", first.ESS(), first.Len())
	// Output: 1.648 of 2
}

func ExampleHoeffding() {
	bound := ess.Hoeffding{Range: 1}
	halfWidth, _ := bound.HalfWidth(100)
	needed, _ := bound.NeededESS(0.05)
	fmt.Printf("±%.3f now; ±0.05 needs an ESS of %.0f\n", halfWidth, needed)
	// Output: ±0.136 now; ±0.05 needs an ESS of 738
}

func ExampleParetoSmooth() {
	logw := paretoWeights(0.4)
	logw[0] += 2 // an unlucky draw
	smoothed, _, _ := ess.ParetoSmooth(nil, logw)
	before, _ := ess.FromLogWeights(logw)
	after, _ := ess.FromLogWeights(smoothed)
	fmt.Printf("ESS %.0f, smoothed %.0f\n", before, after)
	// Output: ESS 536, smoothed 2289
}

func ExampleTemperPower() {
	logw := []float64{0, -1, -2, -10}
	power, _ := ess.TemperPower(nil, logw, 3, 1)
	tempered, _ := ess.Temper(nil, nil, logw, power)
	size, _ := ess.FromLogWeights(tempered)
	fmt.Printf("power %.3f gives an ESS of %.1f\n", power, size)
	// Output: power 0.280 gives an ESS of 3.0
}
