package run

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/store"
)

// Errors compares the means with the table's columns true_NAME.
type Errors struct {
	Sums map[string]Squares `json:"sums"` // by component, and for [Plane]

	columns []int // of each component in series.Row.Truth, or -1; nil if there are none
}

// Plane names the distance in x and y. No component can have it as a name.
const Plane = "x,y"

// Squares adds up the squared errors of so many rows.
type Squares struct {
	Sum  store.Float `json:"squares"`
	Rows int         `json:"rows"`
}

// RMSE returns the root mean squared error.
func (s Squares) RMSE() float64 { return math.Sqrt(float64(s.Sum) / float64(s.Rows)) }

func (t *Errors) findTruth(r *runner) {
	for _, c := range r.components {
		t.columns = append(t.columns, r.data.Rows.Truth(c.Name))
	}
	if slices.Max(t.columns) < 0 {
		t.columns = nil
	}
}

func (t *Errors) collect(_ *runner, e *Estimate) {
	var plane float64
	axes := 0
	for i, column := range t.columns {
		if column < 0 || math.IsNaN(e.Row.Truth[column]) {
			continue
		}
		s := e.State[i]
		miss := difference(s.Component, s.Mean, e.Row.Truth[column])
		if t.add(s.Name, miss*miss); s.Name == "x" || s.Name == "y" {
			plane, axes = plane+float64(miss*miss), axes+1
		}
	}
	if axes == 2 {
		t.add(Plane, plane)
	}
}

func (t *Errors) add(name string, square float64) {
	if t.Sums == nil {
		t.Sums = map[string]Squares{}
	}
	t.Sums[name] = Squares{t.Sums[name].Sum + store.Float(square), t.Sums[name].Rows + 1}
}
