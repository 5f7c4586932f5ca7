package state

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unsafe"
)

// Fingerprint spells out how S is stored. What was written under one fingerprint can be
// read under the same one only. It leaves out the names of types, which may change freely.
func Fingerprint[S any]() (string, error) {
	order := "little-endian "
	if binary.NativeEndian.Uint16([]byte{0, 1}) == 1 {
		order = "big-endian "
	}
	if Of[S]().Plain {
		return order + spell(reflect.TypeFor[S]()), nil
	}
	_, err := marshalerOf(new(S))
	return order + "marshaled", err
}

func spell(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), spell(t.Elem()))
	case reflect.Struct:
		var fields []string
		for f := range t.Fields() {
			fields = append(fields, fmt.Sprintf("%s@%d %s", f.Name, f.Offset, spell(f.Type)))
		}
		return fmt.Sprintf("{%s}%d", strings.Join(fields, ", "), t.Size())
	case reflect.Int, reflect.Uint, reflect.Uintptr:
		return fmt.Sprint(t.Kind(), t.Bits())
	}
	return t.Kind().String()
}

// Write writes the elements of x, without their number.
func Write[S any](w io.Writer, x []S) error {
	if !Of[S]().Plain {
		return writeMarshaled(w, x)
	}
	_, err := w.Write(bytesOf(x))
	return err
}

// Read reads n elements into the memory of dst, and not a byte more. It takes more memory
// only as the data arrives, so n need not be trusted.
func Read[S any](dst []S, r io.Reader, n int) ([]S, error) {
	if !Of[S]().Plain {
		return readMarshaled(dst[:0], r, n)
	}
	for dst = dst[:0]; len(dst) < n; {
		have := len(dst)
		more := min(n-have, max(cap(dst)-have, have, 1))
		dst = slices.Grow(dst, more)[:have+more]
		if _, err := io.ReadFull(r, bytesOf(dst[have:])); err == io.EOF {
			return nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return nil, err
		}
	}
	return dst, nil
}

func bytesOf[S any](x []S) []byte {
	var element S
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*int(unsafe.Sizeof(element)))
}

var structOfFloats = regexp.MustCompile(`^(\S+ )\{(\w+@\d+ float64(, )?)+\}\d+$`)

// Flatten turns the fingerprint of a struct of n float64 into that of one. It returns any
// other as it is, with an n of 1.
func Flatten(fingerprint string) (flat string, n int) {
	if match := structOfFloats.FindStringSubmatch(fingerprint); match != nil {
		return match[1] + "float64", strings.Count(fingerprint, "@")
	}
	return fingerprint, 1
}

// Checksum changes when the memory of x does, though not when what that points to does.
func Checksum[S any](x []S) uint32 { return crc32.ChecksumIEEE(bytesOf(x)) }
