package main

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

// These have the parameters of the workloads.
var (
	sv       = models.SV{Mu: -1.02, Rho: 0.9702, Sigma: 0.178}
	cv       = models.CV{Q: 0.1, ObsSD: 2, VX0: 1, VY0: 1, PosSD: 2, VelSD: 1}
	bearings = models.Bearings{Q: 0.005, ObsSD: 0.02, X0: -60, Y0: 30, VX0: 0.5, VY0: -1, PosSD: 2, VelSD: 0.2}
	nile     = models.LocalLevel{X0: 1000, X0SD: 500, LevelSD: 38.32884, ObsSD: 122.87799}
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

func prepare(c contestant, records []record) (run, error) {
	if c.Series > 0 {
		return panel(c, records)
	}
	switch c.Program {
	case "text":
		return text(c, records)
	case "catalogue":
		return unjoined(c, records)
	case "array":
		return ring(c, records)
	case "command", "release", "scalar":
		cache, err := cacheDir()
		if err != nil {
			return nil, err
		} else if c.Command == "" {
			return inC(c, cache, records)
		}
		return command(c, cache)
	}
	first := func(y lang.Row) float64 { return y.Values[0] }
	switch c.Program + " " + c.Model {
	case "library sv":
		return library(c, sv, records, first)
	case "library dax":
		return library(c, models.DefaultSV(), records, first)
	case "library local-level":
		return library(c, nile, records, first)
	case "library cv":
		return library(c, cv, records, func(y lang.Row) models.Fix { return models.Fix{DT: y.DT, X: y.Values[0], Y: y.Values[1]} })
	case "library bearings":
		return library(c, bearings, records, func(y lang.Row) models.Bearing {
			return models.Bearing{DT: y.DT, Angle: y.Values[0], SensorX: y.Values[1], SensorY: y.Values[2]}
		})
	case "library sir", "library continuous sir":
		model := models.DefaultSIR()
		model.Substeps = workloads[c.Model].parameters["substeps"]
		return library(c, model, records, func(y lang.Row) models.Count { return models.Count{DT: y.DT, Y: y.Values[0]} })
	case "funcs sv":
		return library(c, svFuncs, records, first)
	case "floor sv":
		return floor(c.Particles*len(records), 1, 2), nil
	case "floor cv":
		return floor(c.Particles*len(records), 4, 1), nil
	}
	return nil, fmt.Errorf("no such contestant: %+v", c)
}

func text(c contestant, records []record) (run, error) {
	w := workloads[c.Model]
	model, err := lang.Load(w.text)
	if err == nil {
		model, err = model.With(w.parameters)
	}
	if err != nil {
		return nil, err
	}
	return library(c, model, records, func(y lang.Row) lang.Row { return y })
}

func library[S, Y any](c contestant, model smc.Model[S, Y], records []record, convert func(lang.Row) Y) (run, error) {
	data := make([]Y, len(records))
	for t, r := range records {
		data[t] = convert(lang.Row{Time: r.time, DT: r.time - records[max(t-1, 0)].time, Values: r.values})
	}
	options := []smc.Option{smc.WithWorkers(c.Workers), smc.WithResampler(c.Scheme), smc.WithBootstrap()}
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
