package cli

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/checkpoint"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

// errorTally compares the means with the columns true_NAME. Checkpoints hold it.
type errorTally struct {
	Sums map[string]*errorSum `json:"sums"`

	columns []int // of each component in series.Row.Truth, or -1
}

type errorSum struct {
	Squares checkpoint.Float `json:"squares"`
	Rows    int              `json:"rows"`
}

// planeError is the key of the distance in the plane, for a state with x and y. No state
// can have it as a name.
const planeError = "x,y"

// start reports whether there is any truth to compare with.
func (t *errorTally) start(j *job, components []smc.Component) (found bool) {
	for _, c := range components {
		t.columns = append(t.columns, j.data.Truth(c.Name))
		found = found || j.data.Truth(c.Name) >= 0
	}
	return found
}

func (t *errorTally) add(row series.Row, summaries []smc.Summary) {
	var plane float64
	axes := 0
	for i, s := range summaries {
		if t.columns[i] < 0 || math.IsNaN(row.Truth[t.columns[i]]) {
			continue
		}
		miss := s.Mean - row.Truth[t.columns[i]]
		if s.Angle {
			miss = math.Remainder(miss, 2*math.Pi)
		}
		t.addSquare(s.Name, miss*miss)
		if s.Name == "x" || s.Name == "y" {
			plane, axes = plane+miss*miss, axes+1
		}
	}
	if axes == 2 {
		t.addSquare(planeError, plane)
	}
}

func (t *errorTally) addSquare(name string, square float64) {
	if t.Sums == nil {
		t.Sums = map[string]*errorSum{}
	}
	if t.Sums[name] == nil {
		t.Sums[name] = new(errorSum)
	}
	t.Sums[name].Squares += checkpoint.Float(square)
	t.Sums[name].Rows++
}

func (s *errorSum) rmse() float64 {
	if s == nil {
		return math.NaN()
	}
	return math.Sqrt(float64(s.Squares) / float64(s.Rows))
}

func (t *errorTally) addTo(result ui.Object) {
	rmse := ui.Object{}
	for name, sum := range t.Sums {
		rmse[name] = sum.rmse()
	}
	if len(rmse) > 0 {
		result["rmse"] = rmse
	}
}

func (t *errorTally) describe(w io.Writer, components []smc.Component) {
	var parts []string
	if sum := t.Sums[planeError]; sum != nil {
		parts = append(parts, "(x, y) "+words.Short(sum.rmse()))
	}
	for _, c := range components {
		if sum := t.Sums[c.Name]; sum != nil {
			parts = append(parts, c.Name+" "+words.Short(sum.rmse()))
		}
	}
	if parts != nil {
		fmt.Fprintf(w, "RMSE\t%s\n", strings.Join(parts, ", "))
	}
}
