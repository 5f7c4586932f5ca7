package state

import (
	"encoding"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"reflect"
)

// Marshaled states are one record: its length as 8 bytes, then each state's length as a
// varint and its bytes, then a CRC-32, so that UnmarshalBinary never sees damaged data.

type marshaler interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// marshalerOf returns the methods of *x, which it first allocates if that is a nil pointer.
func marshalerOf[S any](x *S) (marshaler, error) {
	if m, ok := any(x).(marshaler); ok {
		return m, nil
	}
	if v := reflect.ValueOf(x).Elem(); v.Kind() == reflect.Pointer {
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		if m, ok := any(*x).(marshaler); ok {
			return m, nil
		}
	}
	return nil, fmt.Errorf("the state %v holds a slice, map, string or pointer, so it needs the methods "+
		"MarshalBinary and UnmarshalBinary", reflect.TypeFor[S]())
}

func writeMarshaled[S any](w io.Writer, x []S) error {
	record := make([]byte, 8)
	for _, state := range x {
		m, err := marshalerOf(&state)
		if err != nil {
			return err
		}
		data, err := m.MarshalBinary()
		if err != nil {
			return err
		}
		record = append(binary.AppendUvarint(record, uint64(len(data))), data...)
	}
	record = binary.LittleEndian.AppendUint32(record, crc32.ChecksumIEEE(record[8:]))
	binary.LittleEndian.PutUint64(record, uint64(len(record)-8))
	_, err := w.Write(record)
	return err
}

func readMarshaled[S any](dst []S, r io.Reader, n int) ([]S, error) {
	record, err := Read[byte](nil, r, 8)
	if err != nil {
		return nil, err
	}
	if record, err = Read(record, r, int(min(binary.LittleEndian.Uint64(record), math.MaxInt))); err != nil {
		return nil, err
	}
	end := len(record) - 4
	if end < 0 || crc32.ChecksumIEEE(record[:end]) != binary.LittleEndian.Uint32(record[end:]) {
		return nil, io.ErrUnexpectedEOF
	}
	for record = record[:end]; len(dst) < n; {
		length, used := binary.Uvarint(record)
		if used <= 0 || length > uint64(len(record)-used) {
			return nil, io.ErrUnexpectedEOF
		}
		var state S
		m, err := marshalerOf(&state)
		if err != nil {
			return nil, err
		}
		if err := m.UnmarshalBinary(record[used:][:length:length]); err != nil {
			return nil, fmt.Errorf("state %d: %w", len(dst), err)
		}
		dst, record = append(dst, state), record[used:][length:]
	}
	return dst, nil
}
