package main

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/smc"
)

var robot = models.Robot{PositionSD: 0.03, HeadingSD: 0.05, RangeSD: 0.2, BearingSD: 0.03}

// method is a model, and a way to filter with it.
type method struct {
	name      string
	model     models.Robot
	particles int
	options   []smc.Option
}

// deadReckoning is one particle without noise, which sightings therefore cannot move.
func deadReckoning(start models.Pose) method {
	m := fromKnownStart(start)
	m.name, m.model.PositionSD, m.model.HeadingSD, m.particles = "dead reckoning", 0, 0, 1
	return m
}

func fromKnownStart(start models.Pose) method {
	model := robot
	model.Min, model.Max = start, start
	return method{"plain filter, known start", model, 5000, nil}
}

// fromAnywhere starts with many particles and keeps few once it has found the robot. When
// the sightings stop making sense, it injects fresh ones.
func fromAnywhere(j journal) method {
	return method{"adaptive filter, unknown start", j.anywhere(robot), 30_000, []smc.Option{
		smc.WithRegularization(0.1),
		smc.WithInjection(smc.InjectionOptions{}),
		smc.WithKLD(smc.KLDOptions{BinWidths: []float64{0.1, 0.1, 0.05}, MinParticles: 1000}),
	}}
}

type outcome struct {
	errors        []timed[float64] // distance from the truth
	meanParticles float64
	last          []smc.Summary
	film          plots.Animation
}

func localize(j journal, m method, seed uint64) (o outcome, err error) {
	filter, err := smc.New(m.model, m.particles, append(m.options, smc.WithSeed(seed), smc.WithBootstrap())...)
	if err != nil {
		return o, err
	}
	camera := newCamera(j)
	instants := j.instants()
	var latest []models.Sighting
	for i, now := range instants {
		// A move ignores sightings, but injected particles are placed by the latest.
		move := now.drive
		if move.Sightings == nil {
			move.Sightings = latest
		}
		latest = move.Sightings
		err := filter.Predict(move)
		var report smc.Report
		// Injection compares the likelihoods of updates, so each must have just one sighting.
		for k := 0; k < len(now.drive.Sightings) && err == nil; k++ {
			report, err = filter.Update(models.Drive{Sightings: now.drive.Sightings[k : k+1]})
		}
		if err != nil {
			return o, fmt.Errorf("at time %v: %w", now.time, err)
		}

		o.meanParticles += float64(filter.Len()) / float64(len(instants))
		o.last = filter.Summarize(o.last)
		estimate := models.Point{X: o.last[0].Mean, Y: o.last[1].Mean}
		if now.truth != nil {
			o.errors = append(o.errors, timed[float64]{now.time, math.Hypot(estimate.X-now.truth.X, estimate.Y-now.truth.Y)})
		}
		camera.note(now, estimate, filter.ESS()/float64(filter.Len()), report.Resampled)
		if (len(instants)-1-i)%(len(instants)/frames+1) == 0 {
			camera.shoot(plots.Cloud(filter, 0, 1))
		}
	}
	o.film = camera.film
	return o, nil
}

// rmse is over the times from start up to end.
func (o outcome) rmse(start, end float64) float64 {
	var squares, n float64
	for _, e := range o.errors {
		if start <= e.time && e.time < end {
			squares, n = squares+e.value*e.value, n+1
		}
	}
	return math.Sqrt(squares / n)
}

// found returns how long after start the error first stayed under 0.5 m for five seconds.
func (o outcome) found(start float64) (after float64, ok bool) {
	since := start
	for _, e := range o.errors {
		switch {
		case e.time < start:
		case e.value > 0.5:
			since = e.time
		case e.time-since >= 5:
			return since - start, true
		}
	}
	return 0, false
}
