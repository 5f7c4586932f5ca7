package main

import (
	"embed"
	"encoding/csv"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

//go:embed peers/*.csv
var tables embed.FS

// These are the parameters of peers/common.py.
var (
	sv = models.SV{Mu: -1.02, Rho: 0.9702, Sigma: 0.178}
	cv = models.CV{Q: 0.1, ObsSD: 2, VX0: 1, VY0: 1, PosSD: 2, VelSD: 1}
)

var svFuncs = smc.Funcs[float64, float64]{
	InitFunc: func(r *random.Stream, _ float64) float64 {
		return sv.Mu + sv.Sigma/math.Sqrt(1-sv.Rho*sv.Rho)*r.Normal()
	},
	TransitionFunc: func(r *random.Stream, _, x float64) float64 {
		return sv.Mu + sv.Rho*(x-sv.Mu) + sv.Sigma*r.Normal()
	},
	LogLikelihoodFunc: func(y, x float64) float64 {
		return -(math.Ln2 + 1.1447298858494002 + x + y*y*math.Exp(-x)) / 2 // ln 2 + ln π
	},
}

// textSV compiles what "kish models sv --source" prints.
func textSV() (*lang.Model, error) {
	text, err := fs.ReadFile(lang.Examples(), "sv.kish")
	if err != nil {
		return nil, err
	}
	model, err := lang.Compile("sv.kish", string(text))
	if err != nil {
		return nil, err
	}
	return model.With(map[string]float64{"mu": sv.Mu, "rho": sv.Rho, "sigma": sv.Sigma})
}

func readRows(model string) (rows [][]float64, err error) {
	if model == "level" {
		return levelRows(1e6), nil
	} else if model == "dax" {
		return slices.Collect(slices.Chunk(data.DAX(), 1)), nil
	}
	file, err := tables.Open("peers/" + model + ".csv")
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return nil, err
	}
	for _, record := range records[1:] {
		row := make([]float64, len(record))
		for k, cell := range record {
			if row[k], err = strconv.ParseFloat(cell, 64); err != nil {
				return nil, err
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func prepare(c contestant, rows [][]float64) (run, error) {
	first := func(row []float64) float64 { return row[0] }
	switch c.Program + " " + c.Model {
	case "library sv":
		return library(c, sv, rows, first)
	case "library dax":
		return library(c, models.DefaultSV(), rows, first)
	case "library cv":
		return library(c, cv, rows, func(row []float64) models.Fix { return models.Fix{DT: 1, X: row[0], Y: row[1]} })
	case "funcs sv":
		return library(c, svFuncs, rows, first)
	case "text sv":
		model, err := textSV()
		if err != nil {
			return nil, err
		}
		return library(c, model, rows, func(row []float64) lang.Row { return lang.Row{Values: row} })
	case "command sv":
		return command(c)
	case "command level":
		return panel(c, rows)
	case "floor sv":
		return floor(c.Particles*len(rows), 1, 2), nil
	case "floor cv":
		return floor(c.Particles*len(rows), 4, 1), nil
	}
	return nil, fmt.Errorf("no such contestant: %+v", c)
}

func library[S, Y any](c contestant, model smc.Model[S, Y], rows [][]float64, convert func([]float64) Y) (run, error) {
	data := make([]Y, len(rows))
	for t, row := range rows {
		data[t] = convert(row)
	}
	options := []smc.Option{smc.WithWorkers(c.Workers), smc.WithResampler(c.Scheme)}
	if c.Default {
		options = options[:1]
	}
	f, err := smc.New(model, c.Particles, options...)
	return func(seed uint64) (float64, error) {
		err := f.Reset(model, seed)
		for t := 0; t < len(data) && err == nil; t++ {
			_, err = f.Step(data[t])
		}
		return f.LogLikelihood(), err
	}, err
}

// floor makes just the normal draws and exponentials that the steps need, in the L1 cache.
func floor(particleSteps, normals, exponentials int) run {
	g, out := new(kernel.Generator), make([]float64, kernel.Chunk)
	return func(seed uint64) (float64, error) {
		g.Seed(kernel.Key(seed))
		for range particleSteps / kernel.Chunk {
			var z []float64
			for range normals {
				z = g.Normals(kernel.Chunk)
			}
			for range exponentials {
				kernel.Exp(out, z)
			}
		}
		return 0, nil
	}
}
