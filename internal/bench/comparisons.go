package main

import (
	"fmt"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/resample"
)

// A contestant is one way to run one filter.
type contestant struct {
	// The peers are tuned and plain, in Numba, and scalar, in C. The rest are kish's:
	// library, funcs, text, catalogue, array, floor, and the command as it is now or in the last release.
	Program    string
	Model      string
	Command    string // its words before the data; TEXT is the model's file, and OUT an output
	Replicates int
	Particles  int
	Workers    int
	Cores      int
	Scheme     resample.Scheme
	Kernels    kernel.Path
	Default    bool // the filter that has been given no options, and not the plain one
	Series     int  // that the rows are dealt out to
	Elements   int  // of an array, each of which counts as a particle
	Crowded    bool // another process holds the last core
}

// A comparison is one row of the table. Its ratio is the baseline's time over kish's.
type comparison struct {
	work           string
	kish, baseline contestant
	against        string
}

func (c comparison) format(kish, baseline float64) string {
	return fmt.Sprintf("| %s | %.2f | %s | %.2f | %.2f |", c.work, kish, c.against, baseline, baseline/kish)
}

func entry(program, model string, particles, cores int) contestant {
	return contestant{Program: program, Model: model, Particles: particles, Workers: cores, Cores: cores, Kernels: kernel.AVX512}
}

func comparisons() (rows []comparison) {
	const n = 100_000
	add := func(work string, kish, baseline contestant, against string) {
		rows = append(rows, comparison{work, kish, baseline, against})
	}
	withAVX2 := func(c contestant) contestant {
		c.Kernels = kernel.AVX2
		return c
	}
	addCommand := func(work, line, model string, particles, replicates int) contestant {
		now := entry("command", model, particles, 1)
		now.Command, now.Replicates = line, replicates
		before := now
		before.Program = "release"
		add(work, now, before, "last release")
		return now
	}
	seir := entry("text", "seir", 5120, 1)
	add("seir", seir, entry("scalar", "seir", 5120, 1), "scalar C")
	add("seir, AVX2", withAVX2(seir), entry("scalar", "seir", 5120, 1), "scalar C")
	addCommand("measles", "filter TEXT", "measles", 1024, 1)
	addCommand("Dacca cholera", "filter TEXT", "dacca", 1024, 1)
	addCommand("bearings, as a text model", "filter TEXT", "bearings", n, 5)

	sv, tuned, plain := entry("library", "sv", n, 1), entry("tuned", "sv", n, 1), entry("plain", "sv", n, 1)
	for _, model := range []string{"sv", "cv"} {
		one, two := entry("library", model, n, 1), entry("library", model, n, 2)
		add(model+", one core", one, entry("tuned", model, n, 1), "tuned")
		add(model+", two cores", two, entry("tuned", model, n, 2), "tuned")
		add(model+", two workers", two, one, "one worker")
		add(model+", against its floor", one, entry("floor", model, n, 1), "floor")
	}
	for _, c := range []contestant{sv, entry("library", "cv", n, 1), entry("library", "sv", 10_000, 1), entry("library", "dax", 10_000, 1)} {
		byDefault := c
		byDefault.Default = true
		add(fmt.Sprintf("%s by default, N = %s", c.Model, words.Count(c.Particles)), byDefault, c, "kish's plain filter")
	}
	add("sv, N = 1,000", entry("library", "sv", 1000, 1), entry("tuned", "sv", 1000, 1), "tuned")
	for _, scheme := range resample.Schemes()[1:] {
		other := sv
		other.Scheme = scheme
		add(fmt.Sprint("sv, ", scheme, " resampling"), other, tuned, "tuned")
	}
	for _, size := range []int{1000, 4000, 10_000, 1e6} {
		add("sv, two workers, N = "+words.Count(size), entry("library", "sv", size, 2), entry("library", "sv", size, 1), "one worker")
	}
	crowded := entry("library", "sv", n, 2)
	crowded.Crowded = true
	alone := crowded
	alone.Workers = 1
	add("sv, two workers, a core taken", crowded, alone, "one worker")

	portable := sv
	portable.Kernels = kernel.Portable
	add("sv, AVX2", withAVX2(sv), withAVX2(tuned), "tuned, AVX2")
	add("sv, portable kernels", portable, plain, "plain")
	add("sv, written with Funcs", entry("funcs", "sv", n, 1), plain, "plain")
	for _, model := range []string{"sv", "cv", "bearings", "local-level", "sir", "continuous sir"} {
		add(model+", as a text model", entry("text", model, n, 1), entry("library", model, n, 1), "in Go")
	}
	add("sv, N = 10,000,000", entry("library", "sv", 1e7, 1), sv, "N = 100,000")
	out := addCommand("`kish filter sv --out`", "filter sv --out OUT", "sv", n, 1)
	add("`kish filter sv --out`", out, plain, "plain")
	addCommand("`kish smooth sv`", "smooth sv", "sv", 10_000, 1)
	one, many := entry("command", "level", 1, 1), entry("command", "level", 1, 1)
	one.Series, many.Series = 1, 10_000
	add("`--by`, 10,000 series of 100 rows", many, one, "one series")
	return append(rows, languageRows()...)
}
