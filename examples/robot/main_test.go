package main

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
)

func TestFindsTheRobotAndRecoversFromKidnapping(t *testing.T) {
	j := simulate(1)
	o, err := localize(j, fromAnywhere(j), 1)
	require.NoError(t, err)
	for _, start := range []float64{0, kidnappedAt} {
		assert.Less(t, o.rmse(start+10, start+40), robot.RangeSD, "from %v s", start+10)
	}
	assert.Less(t, o.meanParticles, 5000.0)
	assert.Len(t, o.film.Run.ESS, len(j.instants()))
	assert.Len(t, slices.DeleteFunc(o.film.Frames[len(o.film.Frames)-1].Scene.Truth.X, func(x float64) bool { return !math.IsNaN(x) }), 1,
		"the true path breaks once, where the robot is carried off")

	o, err = localize(j, fromKnownStart(j.truth[0].value), 1)
	require.NoError(t, err)
	assert.Less(t, o.rmse(0, kidnappedAt), robot.RangeSD)
	assert.Greater(t, o.rmse(kidnappedAt+10, seconds), 1.0, "a plain filter stays lost")
}

func TestTheRealRobot(t *testing.T) {
	j, err := readFolder(testkit.Path(t, "robot"))
	require.NoError(t, err)
	rmse := func(m method) float64 {
		o, err := localize(j, m, 1)
		require.NoError(t, err)
		return o.rmse(0, math.Inf(1))
	}
	assert.InEpsilon(t, testkit.Value(t, "robot", "rmse_dead_reckoning"), rmse(deadReckoning(j.truth[0].value)), 1e-6)
	testkit.WithinSE(t, testkit.Value(t, "robot", "rmse_filtered"), rmse(fromKnownStart(j.truth[0].value)),
		testkit.Value(t, "robot", "rmse_filtered_sd"), "position RMSE")

	// The first sighting comes at 11 s. Injection must not then disturb a filter that is right.
	o, err := localize(j, fromAnywhere(j), 1)
	require.NoError(t, err)
	assert.InEpsilon(t, testkit.Value(t, "robot", "rmse_filtered"), o.rmse(15, math.Inf(1)), 0.1)
}

// folderWith writes a small log, with some files replaced.
func folderWith(t *testing.T, changes map[string]string) string {
	files := map[string]string{
		"landmarks.csv":    "landmark,x,y\n7,3,0\n9,0,4\n",
		"odometry.csv":     "time,v,omega\n0,1,0\n1,2,0.5\n",
		"measurements.csv": "Time;Landmark;Bearing;Range\n0,25;7;0;2,75\n0,25;9;1,63;4\n1,5;7;;1\n",
	}
	maps.Copy(files, changes)
	folder := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return folder
}

func TestStreamsAreMergedByTime(t *testing.T) {
	folder := folderWith(t, nil)
	j, err := readFolder(folder)
	require.NoError(t, err)
	var moves [][3]float64
	instants := j.instants()
	for _, now := range instants {
		moves = append(moves, [3]float64{now.drive.DT, now.drive.Speed, float64(len(now.drive.Sightings))})
	}
	assert.Equal(t, [][3]float64{{0, 0, 0}, {0.25, 1, 2}, {0.75, 1, 0}, {0.5, 2, 1}}, moves)
	assert.Equal(t, models.Sighting{Landmark: models.Point{X: 3}, Range: 2.75}, instants[1].drive.Sightings[0])
	assert.Contains(t, testkit.Draws(t, main, folder), "ends at")
}

func TestBadFolders(t *testing.T) {
	for message, files := range map[string]map[string]string{
		"line 3: time runs backwards":             {"odometry.csv": "time,v,omega\n1,0,0\n0,0,0\n"},
		"line 2, column v: a finite":              {"odometry.csv": "time,v,omega\n0,,0\n1,1,0\n"},
		"called omega, and has time, v, w":        {"odometry.csv": "time,v,w\n0,0,0\n"},
		"line 4: landmark 7 is listed twice":      {"landmarks.csv": "landmark,x,y\n7,3,0\n9,0,4\n7,1,1\n"},
		"line 3: landmark 9 is not in landmarks.": {"landmarks.csv": "landmark,x,y\n7,3,0\n"},
	} {
		_, err := readFolder(folderWith(t, files))
		assert.ErrorContains(t, err, message)
	}
}
