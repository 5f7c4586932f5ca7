package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A fitJob is one `kish fit`.
type fitJob struct{ model, data, flags string }

// A fitComparison is one row of the table of fits. The baseline runs in the last release.
type fitComparison struct {
	work           string
	kish, baseline fitJob
}

// One slow fit of the DAX is the baseline of both forms: the last release's text was slower still.
func fitComparisons() []fitComparison {
	dax := fitJob{"sv", "data/dax.csv", "--chains=1 --warmup=400 --iterations=1000"} // the defaults, times 0.4
	nile := fitJob{"local-level", "data/nile.csv", "--chains=4"}
	return []fitComparison{
		{"fit sv to the DAX", dax, dax},
		{"fit sv to the DAX, as a text model", fitJob{examplesDir + "sv.kish", dax.data, dax.flags}, dax},
		{"fit local-level to the Nile", nile, nile},
	}
}

type posterior struct{ Mean, MCSE, ESS float64 }

// fitted is what a fit has printed, and its CPU time from start to exit.
type fitted struct {
	Params  map[string]posterior
	seconds float64
}

func (j fitJob) run(released bool) (f fitted, err error) {
	kish, err := buildKish(released)
	if err != nil {
		return f, err
	}
	process := pinned("0", append([]string{kish, "fit", j.model, j.data, "--json", "--workers=1"}, strings.Fields(j.flags)...)...)
	if err = readJSON(process, &f); err == nil {
		f.seconds = (process.ProcessState.UserTime() + process.ProcessState.SystemTime()).Seconds()
	}
	return f, err
}

// rate is the effective draws of the worst parameter, for each CPU second.
func (f fitted) rate() float64 {
	least := math.Inf(1)
	for _, p := range f.Params {
		least = min(least, p.ESS)
	}
	return least / f.seconds
}

// agreesWith refuses a posterior mean that is five standard errors from the other fit's.
func (f fitted) agreesWith(other fitted) error {
	for name, want := range other.Params {
		if got, ok := f.Params[name]; !ok || !(math.Abs(got.Mean-want.Mean) < 5*math.Hypot(got.MCSE, want.MCSE)) {
			return fmt.Errorf("the mean of %s is %v, and was %v in the last release", name, got.Mean, want.Mean)
		}
	}
	return nil
}

func printFits(wanted *regexp.Regexp) error {
	rows := slices.DeleteFunc(fitComparisons(), func(c fitComparison) bool { return !wanted.MatchString(c.work) })
	if len(rows) > 0 {
		fmt.Println("\n| work | effective draws a CPU second | in the last release | ratio |\n|---|--:|--:|--:|")
	}
	baselines := map[fitJob]fitted{}
	for _, row := range rows {
		now, err := row.kish.run(false)
		before, known := baselines[row.baseline]
		if err == nil && !known {
			before, err = row.baseline.run(true)
			baselines[row.baseline] = before
		}
		if err == nil {
			err = now.agreesWith(before)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", row.work, err)
		}
		fmt.Printf("| %s | %.1f | %.1f | %.1f |\n", row.work, now.rate(), before.rate(), now.rate()/before.rate())
	}
	return nil
}
