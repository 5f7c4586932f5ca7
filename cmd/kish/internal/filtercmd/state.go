package filtercmd

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/smc"
)

var stateKeys = []string{"mean", "sd", "q05", "q50", "q95"}

func stateValues(s smc.Summary) [5]float64 {
	return [5]float64{s.Mean, s.SD, s.Quantiles[0], s.Quantiles[1], s.Quantiles[2]}
}

func stateObject(summaries []smc.Summary) ui.Object {
	state := ui.Object{}
	for _, s := range summaries {
		members := ui.Object{}
		for i, v := range stateValues(s) {
			members[stateKeys[i]] = v
		}
		state[s.Name] = members
	}
	return state
}

// withObserved lists a state and then its measurement.
func withObserved(state, measurement []smc.Summary) []smc.Summary {
	summaries := slices.Clone(state)
	for _, s := range measurement {
		s.Name = "observed " + s.Name
		summaries = append(summaries, s)
	}
	return summaries
}

// describeState writes a small table under a heading such as "Last row".
func describeState(w io.Writer, heading string, summaries []smc.Summary) {
	const most = 20
	fmt.Fprintf(w, "\n%s\tmean\tsd\t5%%\tmedian\t95%%\n", heading)
	shown := summaries
	if len(shown) > most { // The ends of a long array stand for it.
		shown = nil
		for k, s := range summaries {
			if array := ui.ArrayOf(s.Name); array == "" || k == 0 || k+1 == len(summaries) ||
				ui.ArrayOf(summaries[k-1].Name) != array || ui.ArrayOf(summaries[k+1].Name) != array {
				shown = append(shown, s)
			}
		}
		shown = shown[:min(most, len(shown))]
	}
	for _, s := range shown {
		fmt.Fprint(w, s.Name)
		for i, v := range stateValues(s) {
			if stateKeys[i] == "sd" {
				fmt.Fprint(w, "\t", words.Short(v))
			} else {
				fmt.Fprint(w, "\t", beside(v, s.SD))
			}
		}
		fmt.Fprintln(w)
	}
	if len(summaries) > len(shown) {
		fmt.Fprintf(w, "and %d more, which --json lists\n", len(summaries)-len(shown))
	}
}

// beside is short, with more digits where four would hide a change of one sd.
func beside(v, sd float64) string {
	text := words.Short(v)
	for digits := 5; digits < 16 && sd > 0; digits++ {
		if shown, _ := strconv.ParseFloat(text, 64); max(shown-v, v-shown) <= sd/20 {
			break
		}
		text = strconv.FormatFloat(v, 'g', digits, 64)
	}
	return text
}
