// Package track turns logs of positions into clean tracks.
//
// For vehicles that are told apart, [Open] reads a log, [Learn] finds a vehicle's noise, and [Smooth]
// or a [Follower] estimates its path. Their model is the catalogue's gps: a vehicle stands, cruises or
// manoeuvres, and any fix may be wild. Particles carry those switches, and each has a Kalman filter.
//
// For unlabelled detections among clutter, [LearnScene] finds the rates and the noise, and
// [Associate] or a [Tracker] makes labelled tracks, for any [Motion] and [Sensor]. [GOSPA] scores them.
//
// Lengths are in metres and times in seconds. x is east and y is north.
package track

import "math"

// A Fix is one row of a vehicle's log.
type Fix struct {
	Time     float64
	X, Y     float64 // NaN if there is no fix, where an estimate is still wanted
	Accuracy float64 // the sd that the log states for each coordinate, or 0
}

func (f Fix) present() bool { return !math.IsNaN(f.X + f.Y) }

// An Estimate is what is known of a vehicle or a target at one time. A vehicle's is given the
// likeliest reading of that time's fix: that it is good, is wild, or follows a jump.
type Estimate struct {
	Time     float64
	X, Y     float64
	SDX, SDY float64
	VX, VY   float64
	Outlier  float64 // the probability that the fix is wild; NaN where there is none
	ESS      float64 // of the filter, as a share of its particles; of a Tracker, the mean over its targets
}
