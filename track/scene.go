package track

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kish-smc/kish/internal/usage"
)

// A Scan is all that was detected at one time.
type Scan struct {
	Time       float64
	Detections []Detection
	Sensor     Sensor // if not nil, it takes the place of the scene's, as for a sensor that moves
}

// A Scene is a model of targets that come and go among clutter. False detections and new targets
// are Poisson in number, and spread evenly over the sensor's view.
type Scene struct {
	Motion Motion
	Sensor Sensor

	Detection float64 // the chance that a scan detects a target
	Survival  float64 // the chance that a target lasts until the next scan
	Clutter   float64 // the mean number of false detections in a scan
	Births    float64 // the mean number of new targets in a scan
	VelSD     float64 // of each velocity of a new target
	Area      float64 // of the view, in the units of the two measurements
}

func (s *Scene) sensor(scan *Scan) Sensor {
	if scan.Sensor != nil {
		return scan.Sensor
	}
	return s.Sensor
}

// Values returns the numbers of a scene by the names of the command's parameters. They include q
// and obs_sd if the motion is [Gliding] and the sensor is [Position].
func (s Scene) Values() map[string]float64 {
	values := map[string]float64{"detection": s.Detection, "survival": s.Survival, "clutter": s.Clutter, "births": s.Births, "vel_sd": s.VelSD, "area": s.Area}
	if g, ok := s.Motion.(Gliding); ok {
		values["q"] = g.Q
	}
	if p, ok := s.Sensor.(Position); ok {
		values["obs_sd"] = p.SD
	}
	return values
}

func (s Scene) with(values map[string]float64) (Scene, error) {
	fields := map[string]*float64{
		"detection": &s.Detection, "survival": &s.Survival, "clutter": &s.Clutter, "births": &s.Births, "vel_sd": &s.VelSD, "area": &s.Area, "q": nil, "obs_sd": nil,
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		field, known := fields[name]
		switch v := values[name]; {
		case !known:
			return s, usage.Unknown("parameter", name, slices.Sorted(maps.Keys(fields)))
		case (name == "detection" || name == "survival") && !(v > 0 && v <= 1):
			return s, usage.Errorf("%s is %v; give a chance, above 0 and up to 1", name, v)
		case name == "clutter" && v == 0:
			s.Clutter = 1e-9 // 0 would mean that it is to be learnt.
		case !(v > 0 && v < 1e30):
			return s, usage.Errorf("%s is %v; give a positive number", name, v)
		case name == "q":
			s.Motion = Gliding{Q: v}
		case name == "obs_sd":
			s.Sensor = Position{SD: v}
		default:
			*field = v
		}
	}
	return s, nil
}

func (s Scene) validate() error {
	if s.Motion == nil || s.Sensor == nil {
		return errors.New("the scene lacks a Motion or a Sensor; set them, or let LearnScene find them")
	}
	if _, err := s.with(s.Values()); err != nil {
		return fmt.Errorf("the scene's %w", err)
	}
	return nil
}
