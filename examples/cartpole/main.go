// Cartpole trains a policy to balance a pole in three ways, on the same number of
// episodes: on-policy, by naive replay, and by replay that the ESS controls (the P3O
// objective, and eviction of stale rounds).
//
//	go run ./examples/cartpole -o cartpole.png
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/plots"
)

// trainAll returns a history for each method and seed.
func trainAll(ctx context.Context, seeds int, rate float64) ([][]history, error) {
	all := make([][]history, len(methods))
	for k, m := range methods {
		for seed := range uint64(seeds) {
			h, err := m.train(ctx, seed, rate)
			if err != nil {
				return nil, fmt.Errorf("%s, seed %d: %w", m.name, seed, err)
			}
			all[k] = append(all[k], h)
		}
	}
	return all, nil
}

// overSeeds returns the mean of a figure and its standard error.
func overSeeds(runs []history, figure func(history) float64) (mean, se float64) {
	var values []float64
	for _, h := range runs {
		values = append(values, figure(h))
	}
	mean, sd := stat.MeanStdDev(values, nil)
	return mean, stat.StdErr(sd, float64(len(values)))
}

func meanReturn(h history) float64   { return stat.Mean(h.returns, nil) }
func finalReturn(h history) float64  { return stat.Mean(h.returns[rounds-10:], nil) }
func meanFraction(h history) float64 { return stat.Mean(h.fraction, nil) }

func figure(all [][]history) plots.Figure {
	panel := func(y plots.Axis, series func(history) []float64) plots.Chart {
		chart := plots.Chart{X: plots.Axis{Label: "episodes"}, Y: y}
		for k, runs := range all {
			var episodes, means, low, high []float64
			for round := range rounds {
				mean, se := overSeeds(runs, func(h history) float64 { return series(h)[round] })
				episodes, means = append(episodes, float64((round+1)*episodesPerRound)), append(means, mean)
				low, high = append(low, mean-se), append(high, mean+se)
			}
			chart.Layers = append(chart.Layers, plots.Band{X: episodes, Low: low, High: high}, plots.Line{Name: methods[k].name, X: episodes, Y: means})
		}
		return chart
	}
	return plots.Figure{
		Title:  fmt.Sprintf("CartPole: mean and standard error over %d seeds", len(all[0])),
		ShareX: true,
		Panels: []plots.Chart{
			panel(plots.Axis{Label: "return", Max: math.Inf(1)}, func(h history) []float64 { return h.returns }),
			panel(plots.Axis{Label: "buffer ESS", Log: true}, func(h history) []float64 { return h.ess }),
			panel(plots.Axis{Label: "ESS ÷ buffer size", Percent: true}, func(h history) []float64 { return h.fraction }),
		},
	}
}

func main() {
	out := flag.String("o", "cartpole.png", "the picture to write")
	seeds := flag.Int("seeds", 20, "training runs for each method")
	rate := flag.Float64("rate", 0.1, "Adam's learning rate, the same for every method")
	flag.Parse()
	if *seeds < 2 || !(*rate > 0) {
		log.Fatal("-seeds must be at least 2, and -rate above 0")
	}

	all, err := trainAll(context.Background(), *seeds, *rate)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%-22s %-13s %-16s %-11s %s\n", "", "mean return", "last 10 rounds", "worst seed", "ESS ÷ buffer size")
	for k, runs := range all {
		mean, meanSE := overSeeds(runs, meanReturn)
		final, finalSE := overSeeds(runs, finalReturn)
		fraction, _ := overSeeds(runs, meanFraction)
		worst := slices.MinFunc(runs, func(a, b history) int { return cmp.Compare(finalReturn(a), finalReturn(b)) })
		fmt.Printf("%-22s %3.0f ± %-7.0f %3.0f ± %-10.0f %-11.0f %.0f%%\n", methods[k].name, mean, meanSE, final, finalSE, finalReturn(worst), 100*fraction)
	}
	if err := figure(all).Save(*out); err != nil {
		log.Fatal(err)
	}
	fmt.Println("wrote", *out)
}
