package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

const timeLayout = "2006-01-02 15:04:05.999999999"

func logicalType(c *parquet.Column) format.LogicalTypeValue {
	if t := c.Type().LogicalType(); t != nil {
		return t.Value
	}
	return nil
}

func isText(c *parquet.Column) bool {
	_, isDecimal := logicalType(c).(*format.DecimalType)
	return c.Type().Kind() == parquet.ByteArray && !isDecimal
}

// speller returns what writes a column's values as text, by the format's LogicalTypes.md.
func speller(c *parquet.Column) func(parquet.Value) string {
	if c.MaxRepetitionLevel() > 0 {
		return func(parquet.Value) string { return "(a list)" }
	}
	switch t := logicalType(c).(type) {
	case *format.DateType:
		return func(v parquet.Value) string { return time.Unix(86400*whole(v), 0).UTC().Format(time.DateOnly) }
	case *format.TimeType:
		return func(v parquet.Value) string { return since1970(whole(v), t.Unit).Format("15:04:05.999999999") }
	case *format.TimestampType:
		layout := timeLayout
		if t.IsAdjustedToUTC {
			layout = time.RFC3339Nano
		}
		return func(v parquet.Value) string { return since1970(whole(v), t.Unit).Format(layout) }
	case *format.DecimalType:
		return decimal(min(max(t.Scale, 0), 400))
	case *format.IntType:
		if !t.IsSigned {
			return func(v parquet.Value) string {
				return strconv.FormatUint(uint64(whole(v))&(1<<max(t.BitWidth, 0)-1), 10)
			}
		}
	case *format.Float16Type:
		return float16
	case *format.UUIDType:
		return func(v parquet.Value) string { return "id-" + hex.EncodeToString(v.ByteArray()) }
	}
	return plain
}

func whole(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func since1970(n int64, unit format.TimeUnit) time.Time {
	perSecond := int64(time.Second / unit.Value.Duration())
	return time.Unix(n/perSecond, n%perSecond*int64(unit.Value.Duration())).UTC()
}

func decimal(scale int32) func(parquet.Value) string {
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return func(v parquet.Value) string {
		const longest = 64 // bytes; the widest decimals take 32
		n := new(big.Int)
		if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
			n.SetInt64(whole(v))
		} else if b := v.ByteArray(); len(b) > longest {
			return "(bytes)"
		} else if n.SetBytes(b); len(b) > 0 && b[0] >= 0x80 { // two's complement
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
		return new(big.Rat).SetFrac(n, divisor).FloatString(int(scale))
	}
}

func float16(v parquet.Value) string {
	bits := binary.LittleEndian.Uint16(v.ByteArray())
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	size := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		size = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		size = math.Inf(1)
	case exponent == 31:
		size = math.NaN()
	}
	return number(math.Copysign(size, float64(int16(bits))), 64)
}

// number writes the shortest text that gives v back in so many bits, as a CSV of it would have.
func number(v float64, bits int) string {
	if size := math.Abs(v); size != 0 && (size < 1e-5 || size >= 1e21) {
		return strconv.FormatFloat(v, 'g', -1, bits)
	}
	return strconv.FormatFloat(v, 'f', -1, bits)
}

func plain(v parquet.Value) string {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.Itoa(int(v.Byte()))
	case parquet.Int32, parquet.Int64:
		return strconv.FormatInt(whole(v), 10)
	case parquet.Float:
		return number(float64(v.Float()), 32)
	case parquet.Double:
		return number(v.Double(), 64)
	case parquet.Int96: // The timestamp of Spark and Impala: nanoseconds of a Julian day.
		const julian1970 = 2440588
		parts := v.Int96()
		return time.Unix(86400*(int64(parts[2])-julian1970), int64(parts[1])<<32|int64(parts[0])).UTC().Format(timeLayout)
	}
	const longest = 1000 // A long document in an unused column must not pass the limit of a line.
	text := v.ByteArray()
	if !utf8.Valid(text) {
		return "(bytes)"
	}
	return strings.ToValidUTF8(string(text[:min(len(text), longest)]), "")
}
