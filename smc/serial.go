package smc

import (
	"fmt"
	"math"
)

// Serial tests whether successive PIT values of [Check] are independent, as they are if the
// model's dynamics are right. A [PITHistogram] cannot see their order. The zero value is ready.
type Serial struct {
	Count    int               `json:"count"`
	Sum      float64           `json:"sum"`      // of the values, less a half each
	Products [lags + 1]float64 `json:"products"` // of those so many apart
	Latest   [lags]float64     `json:"latest"`
}

const lags = 12

// Add takes the next value. It ignores NaN.
func (s *Serial) Add(pit float64) {
	if math.IsNaN(pit) {
		return
	}
	v := pit - 0.5
	s.Count, s.Sum, s.Products[0] = s.Count+1, s.Sum+v, s.Products[0]+float64(v*v)
	for k, earlier := range s.Latest {
		s.Products[k+1] += float64(v * earlier)
	}
	copy(s.Latest[1:], s.Latest[:])
	s.Latest[0] = v
}

// Correlation returns that of values so many apart, from 1 to 12.
func (s *Serial) Correlation(lag int) float64 {
	n := float64(s.Count)
	mean := s.Sum / n
	return (s.Products[lag] - float64((n-float64(lag))*mean*mean)) / (s.Products[0] - float64(n*mean*mean))
}

// PValue returns the probability that independent values would look at least as correlated,
// either at lag 1 or over the first 12 (Ljung and Box 1978). It is NaN for fewer than 20 values.
func (s *Serial) PValue() float64 {
	if s.Count < 20 {
		return math.NaN()
	}
	n, tested := float64(s.Count), min(lags, s.Count/8)
	var first, all float64
	for lag := 1; lag <= tested; lag++ {
		r := s.Correlation(lag)
		if all += n * (n + 2) * r * r / (n - float64(lag)); lag == 1 {
			first = all
		}
	}
	if math.IsNaN(all) {
		return all
	}
	return min(2*chiSquareTail(first, 1), 2*chiSquareTail(all, tested), 1)
}

// Diagnosis says in a few words how the values follow each other, or is empty unless the
// [Serial.PValue] is below 0.01.
func (s *Serial) Diagnosis() string {
	if !(s.PValue() < 0.01) {
		return ""
	}
	worst := 1
	for lag := 2; lag <= min(lags, s.Count/8); lag++ {
		if math.Abs(s.Correlation(lag)) > math.Abs(s.Correlation(worst)) {
			worst = lag
		}
	}
	return fmt.Sprintf("the errors follow each other, with a lag-%d correlation of %.2f", worst, s.Correlation(worst))
}
