package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
)

const (
	peersDir     = "internal/bench/peers/"
	epidemicsDir = "internal/bench/epidemics/"
	examplesDir  = "models/lang/examples/"
)

// A workload is a model, its data and the right answer.
type workload struct {
	text, data string
	from, to   int // the columns of the data that the model reads, in its order
	parameters map[string]float64
	// The log-likelihood, and the standard deviation of one estimate with 100,000 particles.
	logLikelihood, sd float64
}

// The answers come from grid and Kalman filters, data/reference.json, the papers and, for
// seir, the C peer. That of continuous sir is the mean of 40 runs. The parameters of sv and cv are those of peers/common.py.
var workloads = map[string]workload{
	"sv": {examplesDir + "sv.kish", peersDir + "sv.csv", 0, 1,
		map[string]float64{"mu": -1.02, "rho": 0.9702, "sigma": 0.178}, -102.258016, 0.025},
	"dax": {examplesDir + "sv.kish", "data/dax.csv", 1, 2, nil, -2510.893733, 0.18},
	"cv": {examplesDir + "cv.kish", peersDir + "cv.csv", 0, 2,
		map[string]float64{"vx0": 1, "vy0": 1}, -476.941074, 0.12},
	"bearings": {examplesDir + "bearings.kish", "data/bearings.csv", 1, 4,
		map[string]float64{"q": 0.005, "x0": -60, "y0": 30, "vx0": 0.5, "vy0": -1, "vel_sd": 0.2}, 132.7637, 0.044},
	"local-level": {examplesDir + "local-level.kish", "data/nile.csv", 1, 2,
		map[string]float64{"level_sd": 38.32884, "obs_sd": 122.87799}, -639.711716, 0.03},
	"level":          {sd: 1e-7},                                   // its rows are made up, and its answer is its own error
	"ring":           {data: peersDir + "sv.csv", to: 1, sd: 0.03}, // likewise
	"sir":            {examplesDir + "sir.kish", "data/flu.csv", 1, 2, map[string]float64{"substeps": 4}, -60.185819, 0.031},
	"continuous sir": {examplesDir + "sir.kish", "data/flu.csv", 1, 2, nil, -63.88, 0.04},
	"seir":           {epidemicsDir + "seir.kish", epidemicsDir + "seir.csv", 1, 2, nil, -1167, 0.15},
	"measles":        {epidemicsDir + "measles.kish", epidemicsDir + "measles.csv", 1, 7, nil, -3804.9, 0.4},
	"dacca":          {epidemicsDir + "dacca.kish", epidemicsDir + "dacca.csv", 1, 6, nil, -3748.6, 0.2},
}

// check refuses an estimate that is eight standard deviations from the answer.
func (w workload) check(logLikelihood float64, particles int) error {
	if !(math.Abs(logLikelihood-w.logLikelihood) < 8*w.sd*math.Sqrt(1e5/float64(particles))) {
		return fmt.Errorf("found a log-likelihood of %v, not %v", logLikelihood, w.logLikelihood)
	}
	return nil
}

// A record is one row of data. Its time is in the first column, unless the model reads that.
type record struct {
	time   float64
	values []float64
}

func (w workload) records() (records []record, err error) {
	if w.data == "" {
		return levelRows(1e6), nil
	}
	file, err := os.Open(w.data)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return nil, err
	}
	for t, line := range lines[1:] {
		cells := make([]float64, w.to)
		for k := range cells {
			if cells[k], err = strconv.ParseFloat(line[k], 64); err != nil {
				return nil, err
			}
		}
		r := record{float64(t), cells[w.from:]}
		if w.from > 0 {
			r.time = cells[0]
		}
		records = append(records, r)
	}
	return records, nil
}
