package main

import (
	"fmt"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/resample"
)

// A contestant is one way to run one filter.
type contestant struct {
	Program   string // tuned or plain; or kish's library, funcs, text, floor or command
	Model     string
	Particles int
	Workers   int
	Cores     int
	Scheme    resample.Scheme
	Kernels   kernel.Path
	Default   bool // the filter that has been given no options, and not the plain one
	Series    int  // that the rows are dealt out to
	Crowded   bool // another process holds the last core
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

	avx2, portable := sv, sv
	avx2.Kernels, portable.Kernels = kernel.AVX2, kernel.Portable
	add("sv, AVX2 kernels", avx2, plain, "plain")
	add("sv, portable kernels", portable, plain, "plain")
	add("sv, written with Funcs", entry("funcs", "sv", n, 1), plain, "plain")
	add("sv, as a text model", entry("text", "sv", n, 1), plain, "plain")
	add("sv, as a text model", entry("text", "sv", n, 1), sv, "built-in")
	add("sv, N = 10,000,000", entry("library", "sv", 1e7, 1), sv, "N = 100,000")
	add("`kish filter sv --out`", entry("command", "sv", n, 1), plain, "plain")
	one, many := entry("command", "level", 1, 1), entry("command", "level", 1, 1)
	one.Series, many.Series = 1, 10_000
	add("`--by`, 10,000 series of 100 rows", many, one, "one series")
	return rows
}
