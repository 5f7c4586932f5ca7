package main

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/models/lang"
)

// languageRows set the catalogue's epidemics against their joined texts, and an array against a shorter one.
func languageRows() []comparison {
	const n = 2048
	long, short := entry("array", "ring", n, 1), entry("array", "ring", n, 1)
	long.Elements, short.Elements = 256, 16
	return []comparison{
		{"language: `measles`", entry("catalogue", "measles", n, 1), entry("text", "measles", n, 1), "joined version 1"},
		{"language: `cholera`", entry("catalogue", "dacca", n, 1), entry("text", "dacca", n, 1), "joined version 1"},
		{"language: an element of an array of 256", long, short, "one of 16"},
	}
}

// unjoined gives a model of the catalogue the rows of its joined text, which hold each of two
// covariates at both ends of the interval, and then the count.
func unjoined(c contestant, records []record) (run, error) {
	model, err := lang.Load(examplesDir + map[string]string{"measles": "measles", "dacca": "cholera"}[c.Model] + ".kish")
	if err != nil {
		return nil, err
	}
	return library(c, model, records, func(y lang.Row) lang.Row {
		v, interval := y.Values, y.DT
		if interval == 0 {
			interval = model.Start()
		}
		y.Values, y.Covariates = v[4:5], []float64{y.Time - interval, v[0], v[2], y.Time, v[1], v[3]}
		return y
	})
}

// ringText has elements that each follow a neighbour. At any size their scaled sum is one autoregression.
const ringText = `version 2
index i = %d
init { x[i] ~ normal(0, 1) }
step { x[i] ~ normal(0.5*x[i] + 0.4*x[mod(i, size(i)) + 1], 1) }
observe { y ~ normal(sum(x)/sqrt(size(i)), 2) }`

// ring filters it by particles. Its answer is the error of the log-likelihood.
func ring(c contestant, records []record) (run, error) {
	model, err := lang.Compile("ring", fmt.Sprintf(ringText, c.Elements))
	if err != nil {
		return nil, err
	}
	exact, mean, variance := 0.0, 0.0, 1.0
	for _, r := range records {
		spread, miss := variance+4, r.values[0]-mean
		exact -= (math.Log(2*math.Pi*spread) + miss*miss/spread) / 2
		mean, variance = 0.9*(mean+miss*variance/spread), 0.81*4*variance/spread+1
	}
	filter, err := library(c, model, records, func(y lang.Row) lang.Row { return y })
	return func(seed uint64) (float64, error) {
		logLikelihood, err := filter(seed)
		return logLikelihood - exact, err
	}, err
}
