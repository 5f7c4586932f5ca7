package lang

import (
	"encoding/binary"
	"math"
	"slices"
)

// A Row is all that arrives at one step.
type Row struct {
	// Time is the row's time, and DT the time since the row before. They matter only if
	// [Model.UsesTime].
	Time, DT float64
	// Values holds the columns of [Model.Measured], NaN where missing, and then those of
	// [Model.Inputs]. If it is empty, all are missing.
	Values []float64
	// Covariates holds lines of a table, in order of time: each is a time, and then the values of
	// [Model.Covariates]. They must begin no later than the move to this row does. After the last line
	// its values hold. All rows may share one table.
	Covariates []float64
	// Accuracy is what a model with a position reads by that name: the sd that the row states for
	// each coordinate, 0 if it states none, and -1 if the row has no position.
	Accuracy float64
}

// Rows makes rows at times 0, 1, 2, … from columns in the order of [Row.Values]. A column
// shorter than the others ends in missing values, as the observed ones do for a forecast.
func Rows(columns ...[]float64) []Row {
	length := 0
	for _, column := range columns {
		length = max(length, len(column))
	}
	rows := make([]Row, length)
	for t := range rows {
		values := make([]float64, len(columns))
		for k, column := range columns {
			if values[k] = math.NaN(); t < len(column) {
				values[k] = column[t]
			}
		}
		rows[t] = Row{Time: float64(t), DT: float64(min(t, 1)), Values: values}
	}
	return rows
}

// MarshalBinary lets a saved filter hold the rows that a rescue could go back over. If there are
// covariates, four further bytes count their numbers. Any accuracy comes last, with a byte that makes the length odd.
func (r Row) MarshalBinary() ([]byte, error) {
	data, err := binary.Append(nil, binary.LittleEndian, slices.Concat([]float64{r.Time, r.DT}, r.Values, r.Covariates))
	if len(r.Covariates) > 0 {
		data = binary.LittleEndian.AppendUint32(data, uint32(len(r.Covariates)))
	}
	if r.Accuracy != 0 {
		data = append(binary.LittleEndian.AppendUint64(data, math.Float64bits(r.Accuracy)), 0)
	}
	return data, err
}

// UnmarshalBinary reads what [Row.MarshalBinary] wrote.
func (r *Row) UnmarshalBinary(data []byte) error {
	var accuracy float64
	if n := len(data) - 9; n >= 0 && n%2 == 0 {
		data, accuracy = data[:n], math.Float64frombits(binary.LittleEndian.Uint64(data[n:]))
	}
	numbers := make([]float64, max(len(data)/8, 2))
	_, err := binary.Decode(data, binary.LittleEndian, numbers)
	*r = Row{Time: numbers[0], DT: numbers[1], Values: numbers[2:], Accuracy: accuracy}
	if len(data)%8 == 4 {
		n := len(r.Values) - int(min(binary.LittleEndian.Uint32(data[len(data)-4:]), uint32(len(r.Values))))
		r.Values, r.Covariates = r.Values[:n:n], r.Values[n:]
	}
	return err
}
