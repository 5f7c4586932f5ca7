package track_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/internal/traffic"
	"github.com/kish-smc/kish/smc/kalman"
	"github.com/kish-smc/kish/track"
)

var nan = math.NaN()

// A choice is the switches of one row. The reaches of a wild fix and of a jump are 0 if there is none.
type choice struct{ mode, wild, jump int }

// given is the Kalman smoother for one history of switches, from the model's description.
func given(t *testing.T, m track.Model, fixes []track.Fix, history []choice) kalman.Result {
	var rows [][]float64
	for _, f := range fixes {
		rows = append(rows, []float64{f.X, f.Y})
	}
	system := func(i int) kalman.System {
		c, dt, sd := history[i], fixes[i].Time-fixes[max(i-1, 0)].Time, m.ObsSD
		if fixes[i].Accuracy > 0 {
			sd = m.AccuracyScale * fixes[i].Accuracy
		}
		s := traffic.Glide([]float64{0, m.Q, m.QTurn}[c.mode], dt, sd*math.Pow10(c.wild))
		var x, v float64
		if c.jump > 0 {
			x, v = math.Pow(sd*math.Pow10(c.jump), 2), m.VelSD*m.VelSD
		}
		if c.mode == 0 {
			s.F, x, v = mat.NewDense(4, 4, []float64{0: 1, 2: dt / 2, 5: 1, 7: dt / 2, 15: 0}), x+m.Drift*dt, 0
		}
		s.Q.(*mat.SymDense).AddSym(s.Q, mat.NewDiagDense(4, []float64{x, x, v, v}))
		return s
	}
	start := traffic.AtRest(m.X0, m.Y0, m.PosSD, m.VelSD*float64(min(history[0].mode, 1)))
	exact, err := kalman.Smooth(t.Context(), kalman.Model{Initial: start, System: system}, rows)
	require.NoError(t, err)
	return exact
}

// chances returns those of each choice at a row, after a history.
func chances(m track.Model, fixes []track.Fix, history []choice) map[choice]float64 {
	all, i := map[choice]float64{}, len(history)
	for mode, p := range []float64{m.Standing, (1 - m.Standing) * (1 - m.Turning), (1 - m.Standing) * m.Turning} {
		var jump float64
		if i > 0 {
			stay := math.Exp((fixes[i-1].Time - fixes[i].Time) / m.Hold)
			if p *= 1 - stay; mode == history[i-1].mode {
				p += stay
			}
			if jump = m.Wild / 1000; history[i-1].wild > 0 {
				jump = 0.1
			}
		}
		all[choice{mode: mode}] = p * (1 - jump) * (1 - m.Wild)
		for reach := 1; reach <= 8; reach++ {
			all[choice{mode: mode, wild: reach}], all[choice{mode: mode, jump: reach}] = p*(1-jump)*m.Wild/8, p*jump/8
		}
	}
	return all
}

func TestWithOneModeItIsTheKalmanSmoother(t *testing.T) {
	m := track.DefaultModel()
	m.Standing, m.Turning, m.Wild, m.Q, m.AccuracyScale = 0, 0, 0, 2, 1.5
	_, fixes := traffic.Drive(1, 2500, 1, 3) // more than one window
	for i := range fixes {
		if fixes[i].Time += 0.4 * float64(i%3); i%7 == 0 {
			fixes[i].Accuracy = 8
		} else if i%100 > 80 {
			fixes[i].X, fixes[i].Y = nan, nan
		}
	}
	history := make([]choice, len(fixes))
	for i := range history {
		history[i].mode = 1
	}
	got, err := track.Smooth(t.Context(), m, fixes, track.Options{Particles: 2})
	require.NoError(t, err)
	require.Len(t, got, len(fixes))
	for i, want := range given(t, m, fixes, history).Smoothed {
		e := got[i]
		require.InDeltaSlice(t, append(want.Mean, want.SD(0), want.SD(1)), []float64{e.X, e.Y, e.VX, e.VY, e.SDX, e.SDY}, 1e-6, "row %d", i)
	}
}

func TestSwitchesAgreeWithEveryHistorySummed(t *testing.T) {
	modes, faults := track.DefaultModel(), track.DefaultModel()
	modes.Wild, modes.Hold, modes.ObsSD, modes.VelSD = 0, 3, 1, 3
	faults.Standing, faults.Turning, faults.Wild, faults.PosSD, faults.VelSD = 0, 0, 0.3, 5, 3
	for name, c := range map[string]struct {
		model track.Model
		xs    []float64
	}{"modes": {modes, []float64{0, 0.5, 4, 9, 10}}, "faults": {faults, []float64{0, 40, 25}}} {
		t.Run(name, func(t *testing.T) {
			var fixes []track.Fix
			for i, x := range c.xs {
				fixes = append(fixes, track.Fix{Time: 1.5 * float64(i), X: x, Y: float64(i % 2)})
			}
			var likelihood float64
			var readings [3]struct{ p, x, vx float64 } // sums for the second fix: good, wild, and after a jump
			var walk func(history []choice, p float64)
			walk = func(history []choice, p float64) {
				if len(history) == len(fixes) {
					exact := given(t, c.model, fixes, history)
					p *= math.Exp(exact.LogLikelihood)
					r, mean := &readings[min(history[1].wild, 1)+2*min(history[1].jump, 1)], exact.Smoothed[1].Mean
					r.p, r.x, r.vx, likelihood = r.p+p, r.x+p*mean[0], r.vx+p*mean[2], likelihood+p
					return
				}
				for next, chance := range chances(c.model, fixes, history) {
					if chance > 0 {
						walk(append(history, next), p*chance)
					}
				}
			}
			walk(nil, 1)

			var ratios []float64
			var draws [3][]float64
			for seed := range uint64(30) {
				o := track.Options{Particles: 1000, Seed: seed}
				f, err := track.NewFollower(c.model, o)
				require.NoError(t, err)
				for _, fix := range fixes {
					_, err := f.Next(fix)
					require.NoError(t, err)
				}
				ratios = append(ratios, math.Exp(f.LogLikelihood())/likelihood)
				smoothed, err := track.Smooth(t.Context(), c.model, fixes, o)
				require.NoError(t, err)
				for k, v := range []float64{smoothed[1].X, smoothed[1].VX, smoothed[1].Outlier} {
					draws[k] = append(draws[k], v)
				}
			}
			testkit.MeanIs(t, 1, ratios, "likelihood")
			best := readings[0]
			for _, r := range readings {
				if r.p > best.p {
					best = r
				}
			}
			testkit.MeanIs(t, best.x/best.p, draws[0], "x")
			testkit.MeanIs(t, best.vx/best.p, draws[1], "vx")
			testkit.MeanIs(t, readings[1].p/likelihood, draws[2], "outlier")
		})
	}
}

func TestALoneTargetIsTheKalmanSmoother(t *testing.T) {
	paths, _ := traffic.Crossing(1, 1)
	var scans []track.Scan
	var rows [][]float64
	for _, z := range paths[0].Seen {
		if scan := (track.Scan{Time: float64(len(rows))}); !math.IsNaN(z[0]) {
			scan.Detections = []track.Detection{z}
			scans, rows = append(scans, scan), append(rows, z[:])
		} else if len(rows) > 0 {
			scans, rows = append(scans, scan), append(rows, z[:])
		}
	}
	scene := traffic.Scene(1)
	targets, err := track.Associate(t.Context(), scene, scans)
	require.NoError(t, err)
	require.Len(t, targets, 1)
	start := traffic.AtRest(rows[0][0], rows[0][1], 3, scene.VelSD)
	rows[0] = []float64{nan, nan} // It is in the prior.
	exact, err := kalman.Smooth(t.Context(), kalman.Model{Initial: start, System: kalman.Constant(traffic.Glide(0.05, 1, 3))}, rows)
	require.NoError(t, err)
	require.Greater(t, len(targets[0].Estimates), len(rows)-3)
	for i, e := range targets[0].Estimates {
		want := exact.Smoothed[i]
		assert.InDeltaSlice(t, append(want.Mean, want.SD(0)), []float64{e.X, e.Y, e.VX, e.VY, e.SDX}, 1e-8, "scan %d", i)
	}
}
