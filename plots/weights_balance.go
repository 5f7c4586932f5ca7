package plots

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kish-smc/kish/ess/shift"
	"github.com/kish-smc/kish/internal/num"
)

// Balance draws how far a source sample is from its target, before and after weighting,
// for the 20 columns or categories that differ most. Dashed lines mark ±0.1.
func Balance(balance []shift.Balance) Figure {
	const most = 20
	shown := slices.SortedStableFunc(slices.Values(balance), func(a, b shift.Balance) int { return cmp.Compare(a.Gap(), b.Gap()) })
	chart := Chart{Title: "Balance", X: Axis{Label: "standardised difference, source − target"}}
	if len(shown) > most {
		chart.Title = fmt.Sprintf("Balance: the %d largest of %d differences", most, len(shown))
		shown = shown[len(shown)-most:]
	}
	before, after := Points{Name: "unweighted", Color: Palette(1), Size: 6}, Points{Name: "weighted", Color: Palette(0), Size: 4.5}
	for i, b := range shown {
		label := b.Label()
		if !num.Finite(b.Gap()) { // constant or missing throughout, so there is no point to draw
			label += " (off the scale)"
		}
		chart.Y.Names = append(chart.Y.Names, label)
		before.X, before.Y = append(before.X, b.Before), append(before.Y, float64(i))
		after.X, after.Y = append(after.X, b.After), append(after.Y, float64(i))
	}
	chart.Y.Min, chart.Y.Max = -0.5, float64(len(shown))-0.5
	chart.Layers = []Layer{VLine{X: -0.1}, VLine{X: 0.1}, before, after}
	return Figure{Panels: []Chart{chart}, Height: 1.4 + 0.2*float64(len(shown))}
}
