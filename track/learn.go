package track

import (
	"context"
	"math"
	"slices"
)

// Learn returns the most probable model for a vehicle's fixes, which must be in order. It keeps the
// parameters that are given, and takes no fix to be better than leastSD unless the log says so.
// Of more than 3,000 fixes it uses ten stretches, from the first fix to the last.
func Learn(ctx context.Context, fixes []Fix, given map[string]float64, leastSD float64) (Model, error) {
	fixes = slices.Compact(slices.DeleteFunc(slices.Clone(fixes), func(f Fix) bool { return !f.present() }))
	m := DefaultModel()
	if len(fixes) > 0 {
		m.placeStart(fixes)
	}
	m, err := m.With(given)
	if err != nil || len(fixes) < 4 {
		return m, err
	}
	stated := func(f Fix) bool { return f.Accuracy > 0 }
	knobs := []knob{
		{&m.Q, "q", 3, 1e-8, 1e8}, {&m.QTurn, "q_turn", 2.5, 1e-8, 1e8}, {&m.Wild, "wild", 1.5, 1e-4, 0.3},
		{&m.Standing, "standing", 1.5, 1e-3, 0.95}, {&m.Turning, "turning", 1, 0.02, 0.9}, {&m.Hold, "hold", 1, 2, 1e6},
		{&m.Drift, "drift", 1.5, 1e-5, 1},
	}
	if slices.ContainsFunc(fixes, stated) {
		knobs = slices.Insert(knobs, 0, knob{&m.AccuracyScale, "accuracy_scale", 0.5, 0.3, 100})
	}
	if slices.ContainsFunc(fixes, func(f Fix) bool { return !stated(f) }) {
		knobs = slices.Insert(knobs, 0, knob{&m.ObsSD, "obs_sd", 1.5, max(leastSD, 1e-6), 1e6})
	}
	knobs = slices.DeleteFunc(knobs, func(k knob) bool { _, fixed := given[k.name]; return fixed })
	parts, centres := stretches(fixes), DefaultModel().Values()
	var logCentres []float64
	for _, k := range knobs {
		logCentres = append(logCentres, math.Log(centres[k.name]))
	}
	score := func() (total float64) {
		for i, k := range knobs {
			z := (math.Log(*k.value) - logCentres[i]) / k.priorSD
			total -= z * z / 2
		}
		for _, part := range parts {
			total += m.roughLogLikelihood(part) - float64(len(part))*m.toll()
		}
		return total
	}
	m.searchScales(knobs, score)
	return m, climb(ctx, knobs, score)
}

// toll is the log-likelihood that each fix must gain for the fixes to be thought worse than a poor
// receiver's. Where they are far apart, noise explains winding roads a little better than motion
// does, and would pull the track off good fixes. Too little noise only leaves it on them.
func (m *Model) toll() float64 {
	const poorSD, poorScale, rate = 10, 3, 0.1
	return rate * (math.Log(max(m.ObsSD/poorSD, 1)) + math.Log(max(m.AccuracyScale/poorScale, 1)))
}

// placeStart sets a wide prior about the first fixes, whatever one or two of them say.
func (m *Model) placeStart(fixes []Fix) {
	var xs, ys, hops, speeds []float64
	head := fixes[:min(len(fixes), 5)]
	for _, f := range head {
		xs, ys = append(xs, f.X), append(ys, f.Y)
	}
	m.X0, m.Y0 = median(xs), median(ys)
	for _, f := range head {
		hops = append(hops, math.Hypot(f.X-m.X0, f.Y-m.Y0))
	}
	m.PosSD = max(m.PosSD, 3*median(hops))
	if len(head) < 3 {
		m.PosSD = max(m.PosSD, slices.Max(hops))
	}
	for i, f := range fixes[1:min(len(fixes), 10)] {
		if dt := f.Time - fixes[i].Time; dt > 0 {
			speeds = append(speeds, math.Hypot(f.X-fixes[i].X, f.Y-fixes[i].Y)/dt)
		}
	}
	if len(speeds) == 0 {
		m.VelSD = 100 // It may be an aircraft.
	} else {
		m.VelSD = min(max(m.VelSD, median(speeds)), 1e4)
	}
}

// median returns the lower of two middle values, and sorts them all.
func median(values []float64) float64 {
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

func stretches(fixes []Fix) (parts [][]Fix) {
	const count, length = 10, 300
	if len(fixes) <= count*length {
		return [][]Fix{fixes}
	}
	for k := range count {
		parts = append(parts, fixes[k*(len(fixes)-length)/(count-1):][:length])
	}
	return parts
}

// A knob is a positive parameter with a lognormal prior.
type knob struct {
	value              *float64
	name               string
	priorSD, low, high float64
}

// searchScales tries the noise of the fixes and of the motion over many powers of ten. From far
// off, a climb would explain the misfit by wild fixes.
func (m *Model) searchScales(knobs []knob, score func() float64) {
	from, best, top := *m, *m, math.Inf(-1)
	for _, sensor := range []float64{1, 0.2, 5, 30} {
		for _, motion := range []float64{1, 1e-4, 0.01, 30, 1000} {
			*m = from
			for _, k := range knobs {
				switch k.name {
				case "obs_sd", "accuracy_scale":
					*k.value *= sensor
				case "q", "q_turn":
					*k.value *= motion
				}
				*k.value = min(max(*k.value, k.low), k.high)
			}
			if value := score(); value > top {
				best, top = *m, value
			}
		}
	}
	*m = best
}

// climb is a compass search on the logarithms. Each knob has its own stride, which grows while it gains.
func climb(ctx context.Context, knobs []knob, score func() float64) error {
	const rounds, finest, worthwhile = 20, 0.04, 0.02
	strides, top := make([]float64, len(knobs)), score()
	for i, k := range knobs {
		strides[i] = k.priorSD / 3
	}
	for range rounds {
		for i, k := range knobs {
			from, gained, flat := *k.value, false, true
			for try := 0; try < 2 && !gained && math.Abs(strides[i]) > finest; try++ {
				if *k.value = min(max(from*math.Exp(strides[i]), k.low), k.high); *k.value != from {
					value := score()
					if gained, flat = value > top+worthwhile, flat && value > top-0.3; gained {
						top = value
						break
					}
				}
				*k.value, strides[i] = from, -strides[i]
			}
			switch {
			case gained:
				strides[i] *= 1.3
			case flat:
				strides[i] /= 8
			default:
				strides[i] /= 2.5
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
