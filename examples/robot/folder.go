package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/table"
)

// readFolder reads landmarks.csv, odometry.csv, measurements.csv and, if it is there, truth.csv.
func readFolder(folder string) (j journal, err error) {
	places := map[float64]models.Point{}
	err = readTable(folder, "landmarks.csv", []string{"landmark", "x", "y"}, 3, func(v []float64) error {
		if _, ok := places[v[0]]; ok {
			return fmt.Errorf("landmark %v is listed twice", v[0])
		}
		places[v[0]] = models.Point{X: v[1], Y: v[2]}
		j.landmarks = append(j.landmarks, places[v[0]])
		return nil
	})
	if err != nil {
		return j, err
	}
	err = readTable(folder, "odometry.csv", []string{"time", "v", "omega"}, 3, func(v []float64) error {
		return extend(&j.odometry, v[0], models.Drive{Speed: v[1], TurnRate: v[2]})
	})
	if err != nil {
		return j, err
	}
	err = readTable(folder, "measurements.csv", []string{"time", "landmark", "range", "bearing"}, 2, func(v []float64) error {
		place, ok := places[v[1]]
		if !ok {
			return fmt.Errorf("landmark %v is not in landmarks.csv", v[1])
		}
		return extend(&j.sightings, v[0], models.Sighting{Landmark: place, Range: v[2], Bearing: v[3]})
	})
	if _, absent := os.Stat(filepath.Join(folder, "truth.csv")); err != nil || errors.Is(absent, fs.ErrNotExist) {
		return j, err
	}
	err = readTable(folder, "truth.csv", []string{"time", "x", "y", "heading"}, 4, func(v []float64) error {
		return extend(&j.truth, v[0], models.Pose{X: v[1], Y: v[2], Heading: v[3]})
	})
	return j, err
}

func extend[T any](stream *[]timed[T], time float64, value T) error {
	if n := len(*stream); n > 0 && time < (*stream)[n-1].time {
		return fmt.Errorf("time runs backwards, from %v to %v; sort the rows by time", (*stream)[n-1].time, time)
	}
	*stream = append(*stream, timed[T]{time, value})
	return nil
}

// readTable passes on the named columns of each row. Only those after the required ones may be empty.
func readTable(folder, file string, names []string, required int, row func(values []float64) error) error {
	r, err := table.Open(filepath.Join(folder, file), table.Options{})
	if err != nil {
		return err
	}
	defer r.Close()
	columns, values := make([]int, len(names)), make([]float64, len(names))
	for i, name := range names {
		if columns[i] = r.Find(name); columns[i] < 0 {
			return fmt.Errorf("%s needs one column called %s, and has %s", r.Name(), name, r.List())
		}
	}
	for r.Next() {
		for i, k := range columns {
			if values[i], err = r.Float(k); err != nil {
				return err
			}
			if math.IsInf(values[i], 0) || i < required && math.IsNaN(values[i]) {
				return r.Errorf(k, "a finite number is needed")
			}
		}
		if err := row(values); err != nil {
			return r.Errorf(-1, "%v", err)
		}
	}
	return r.Err()
}
