package plots

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/num"
)

// WeightSet is a set of weights to draw.
type WeightSet struct {
	Name       string // tells overlaid sets apart
	LogWeights []float64
}

// Weights draws two charts side by side: the share of the weight that the heaviest rows
// carry, and the largest weights against the Pareto tail fitted to them. Points that
// keep to a steep line mean a heavy tail. The error is that of [ess.DiagnoseLogWeights].
func Weights(sets ...WeightSet) (Figure, error) {
	rows := Axis{Label: "heaviest rows", Log: true, Percent: true}
	shares := Chart{Title: "Cumulative share of weight", X: rows, Y: Axis{Label: "share of weight", Max: 1, Percent: true}}
	tails := Chart{Title: "The tail", X: rows, Y: Axis{Label: "weight ÷ mean weight", Log: true}}
	mostRows := 1
	for i, set := range sets {
		d, err := ess.DiagnoseLogWeights(set.LogWeights)
		if err != nil {
			return Figure{}, err
		}
		mostRows = max(mostRows, d.N)
		curve := Line{Name: withName(set.Name, fmt.Sprintf("ESS %.3g%%", 100*d.Fraction)), X: rowFractions(d.N), Color: Palette(i)}
		if curve.Y, err = ess.TopSharesFromLogWeights(set.LogWeights, curve.X...); err != nil {
			return Figure{}, err
		}
		shares.Layers = append(shares.Layers, curve)
		tails.Layers = append(tails.Layers, weightTail(set, d, i)...)
	}
	equal := rowFractions(mostRows)
	shares.Layers = append(shares.Layers, Line{Name: "equal weights", X: equal, Y: equal, Color: dataColor, Dashed: true})
	return Figure{Panels: []Chart{shares, tails}, Columns: 2}, nil
}

// rowFractions returns whole numbers of rows as fractions of n, evenly spread on a log axis.
func rowFractions(n int) []float64 {
	var fractions []float64
	for rows := 1; rows < n; rows += 1 + rows/12 {
		fractions = append(fractions, float64(rows)/float64(n))
	}
	return append(fractions, 1)
}

func weightTail(set WeightSet, d ess.Diagnostics, index int) []Layer {
	label, count := "no fit: "+d.Tail.Status.String(), d.Tail.Len
	switch d.Tail.Status {
	case ess.TailFitted:
		label = fmt.Sprintf("k = %.2f", d.Tail.K)
	case ess.TailTooShort:
		count = d.N - d.Zeros
	}
	observed := Points{Name: withName(set.Name, label), Color: Palette(index)}
	fitted := Line{Color: Palette(index), Width: 0.8}
	for rank, logw := range num.Largest(set.LogWeights, count) {
		below := float64(rank) + 0.5
		observed.X = append(observed.X, (float64(count)-below)/float64(d.N))
		observed.Y = append(observed.Y, math.Exp(logw-d.LogMean))
		fitted.Y = append(fitted.Y, math.Exp(d.Tail.LogQuantile(below/float64(count))-d.LogMean))
	}
	fitted.X = observed.X
	return []Layer{fitted, observed}
}

func withName(name, label string) string {
	if name == "" {
		return label
	}
	return name + ": " + label
}
