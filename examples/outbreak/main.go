// Outbreak fits an SIR epidemic to the influenza that swept an English boarding school in
// 1978, and gives the basic reproduction number R₀ with its interval.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/smc/fit"
)

// r0 is the mean number whom one case infects in a susceptible school.
func r0(m models.SIR) float64 { return m.Beta / m.Gamma }

func main() {
	out := flag.String("o", "outbreak.png", "the picture to write: .png, .svg or .pdf")
	iterations := flag.Int("iterations", 2500, "draws from each chain")
	warmup := flag.Int("warmup", 1000, "iterations in which each chain tunes itself")
	flag.Parse()

	var counts []models.Count
	for _, inBed := range data.Flu() {
		counts = append(counts, models.Count{DT: 1, Y: inBed})
	}
	model := models.DefaultSIR()
	problem, err := fit.NewProblem(model, counts)
	if err != nil {
		log.Fatal(err)
	}
	result, err := fit.Run(context.Background(), problem, fit.Options{Iterations: *iterations, Warmup: *warmup})
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range result.Estimates {
		fmt.Printf("%-5s %.2f ± %.2f  R-hat %.3f  ESS %.0f\n", e.Name, e.Value, e.SD, e.RHat, e.BulkESS)
	}
	for _, warning := range result.Warnings {
		fmt.Println("warning:", warning)
	}

	// A function of the parameters is computed draw by draw, which keeps their correlation.
	betas, gammas := slices.Concat(result.Draws("beta")...), slices.Concat(result.Draws("gamma")...)
	r0s := make([]float64, len(betas))
	for i := range r0s {
		model.Beta, model.Gamma = betas[i], gammas[i]
		r0s[i] = r0(model)
	}
	slices.Sort(r0s)
	low, high := stat.Quantile(0.025, stat.Empirical, r0s, nil), stat.Quantile(0.975, stat.Empirical, r0s, nil)
	fmt.Printf("R₀ %.1f, 95%% interval %.1f to %.1f\n", stat.Mean(r0s, nil), low, high)

	figure := plots.Marginals(result)
	figure.Columns = 2
	figure.Panels = append(figure.Panels, plots.Chart{X: plots.Axis{Label: "R0"}, Layers: []plots.Layer{
		plots.Histogram{Values: r0s}, plots.VLine{Name: "95% interval", X: low}, plots.VLine{X: high},
	}})
	if err := figure.Save(*out); err != nil {
		log.Fatal(err)
	}
	fmt.Println("wrote", *out)
}
