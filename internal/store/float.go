package store

import (
	"encoding/json"
	"math"
	"strconv"
)

// Float is a float64 that keeps its value in JSON, where "NaN", "+Inf" and "-Inf" are strings.
type Float float64

// MarshalJSON implements [json.Marshaler].
func (v Float) MarshalJSON() ([]byte, error) {
	text := strconv.FormatFloat(float64(v), 'g', -1, 64)
	if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
		return json.Marshal(text)
	}
	return []byte(text), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Float) UnmarshalJSON(data []byte) error {
	text, err := strconv.Unquote(string(data))
	if err != nil {
		text = string(data)
	}
	x, err := strconv.ParseFloat(text, 64)
	*v = Float(x)
	return err
}
