package models_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
)

func robotAt(p models.Pose) models.Robot {
	return models.Robot{Min: p, Max: p, PositionSD: 0.03, HeadingSD: 0.05, RangeSD: 0.2, BearingSD: 0.04}
}

func TestRobotMovesAtTheOldHeading(t *testing.T) {
	model, b, x := robotAt(models.Pose{X: 1, Y: 2, Heading: 3}), smc.NewBlock(1), make([]models.Pose, 5000)
	model.Init(b, models.Drive{}, x)
	model.Transition(b, models.Drive{DT: 4, Speed: 0.5, TurnRate: 0.25}, x)
	want, sd := []float64{1 + 2*math.Cos(3), 2 + 2*math.Sin(3), 4 - 2*math.Pi}, []float64{0.06, 0.06, 0.1}
	describer := smc.Describe[models.Pose](model)
	assert.Equal(t, smc.Component{Name: "heading", Angle: true}, describer.Components()[2])
	for k, component := range describer.Components() {
		values := make([]float64, len(x))
		describer.Column(values, x, k)
		testkit.MeanIs(t, want[k], values, component.Name)
		for i, v := range values {
			values[i] = (v - want[k]) * (v - want[k])
		}
		testkit.MeanIs(t, sd[k]*sd[k], values, "variance of "+component.Name)
	}
	model.Transition(b, models.Drive{DT: -1}, x)
	assert.ErrorContains(t, b.Err(), "backwards")
}

func TestRobotLikelihood(t *testing.T) {
	pose := models.Pose{X: 1, Y: 1, Heading: -3}
	landmark := models.Point{X: -3, Y: 4} // 5 away
	bearing := math.Atan2(3, -4) + 3 - 2*math.Pi
	score := func(s ...models.Sighting) float64 { return scoreOne(robotAt(pose), models.Drive{Sightings: s}, pose) }
	both := models.Sighting{Landmark: landmark, Range: 5.1, Bearing: bearing - 0.05}

	assert.Zero(t, score())
	assert.InDelta(t, 2*(logNormal(0.1, 0.2)+logNormal(0.05, 0.04)), score(both, both), 1e-9)
	assert.InDelta(t, logNormal(0.1, 0.2), score(models.Sighting{Landmark: landmark, Range: 5.1, Bearing: math.NaN()}), 1e-9)
	assert.InDelta(t, logNormal(0, 0.04), score(models.Sighting{Landmark: landmark, Range: math.NaN(), Bearing: bearing}), 1e-9)
}

func TestRobotInjectsPosesThatExplainTheSighting(t *testing.T) {
	model, x := robotAt(models.Pose{X: 7}), make([]models.Pose, 5000)
	seen := models.Sighting{Landmark: models.Point{X: 2, Y: -1}, Range: 3, Bearing: 0.7}
	model.Inject(smc.NewBlock(1), models.Drive{Sightings: []models.Sighting{seen}}, x)
	var squares, xs []float64
	for _, p := range x {
		s := p.Sight(seen.Landmark)
		z := math.Hypot((s.Range-3)/model.RangeSD, (s.Bearing-0.7)/model.BearingSD)
		squares, xs = append(squares, z*z), append(xs, p.X)
	}
	testkit.MeanIs(t, 2, squares, "χ² of the sighting")
	testkit.MeanIs(t, 2, xs, "centre of the circle")

	model.Inject(smc.NewBlock(1), models.Drive{}, x)
	assert.Equal(t, model.Min, x[0])
}

func TestRobotRefusesBadParameters(t *testing.T) {
	model := robotAt(models.Pose{})
	require.NoError(t, model.Validate())
	model.RangeSD = 0
	assert.ErrorContains(t, model.Validate(), "range_sd is 0")
	model.Min.Y = 1
	assert.ErrorContains(t, model.Validate(), "Min above Max")
}
