// Package state finds the numbers in a user's type, so that a state or a row needs no
// methods to be summarised or saved. A type without pointers is written as it lies in
// memory, unexported fields included; any other must marshal itself.
package state

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// A Field is one number within a type. A struct tag such as `kish:"heading,angle"` sets
// its name and options, and `kish:"-"` hides it.
type Field struct {
	Name         string // empty if the type is itself a number
	Angle, Input bool
	offset       uintptr
	kind         reflect.Kind
}

// A Type describes a type's memory.
type Type struct {
	Fields   []Field
	Measured []Field // those that are not inputs
	Plain    bool    // it holds no pointer of any kind
	Shares   bool    // a copy can be changed through the original
	TagError error   // the first tag that is probably a slip
}

var known sync.Map

// Of returns the description of T, which is shared.
func Of[T any]() *Type {
	t := reflect.TypeFor[T]()
	if found, ok := known.Load(t); ok {
		return found.(*Type)
	}
	described := &Type{Plain: true}
	described.walk(t, Field{}, true)
	described.Measured = slices.DeleteFunc(slices.Clone(described.Fields), func(f Field) bool { return f.Input })
	known.Store(t, described)
	return described
}

func (d *Type) walk(t reflect.Type, at Field, shown bool) {
	switch kind := t.Kind(); {
	case kind == reflect.String || t == reflect.TypeFor[time.Time](): // immutable
		d.Plain = false
	case kind == reflect.Struct:
		for member := range t.Fields() {
			tag := strings.Split(member.Tag.Get("kish"), ",")
			d.TagError = cmp.Or(d.TagError, checkTag(t, member, tag))
			inner := at
			inner.offset += member.Offset
			inner.Angle = at.Angle || slices.Contains(tag[1:], "angle")
			inner.Input = at.Input || slices.Contains(tag[1:], "input")
			if tag[0] == "" && (!member.Anonymous || member.Type.Kind() != reflect.Struct) {
				tag[0] = strings.ToLower(member.Name)
			}
			inner.Name = strings.Trim(at.Name+"_"+tag[0], "_")
			d.walk(member.Type, inner, shown && tag[0] != "-" && member.Name != "_")
		}
	case kind == reflect.Array:
		for i := range t.Len() {
			inner := at
			inner.offset += uintptr(i) * t.Elem().Size()
			inner.Name += strconv.Itoa(i)
			d.walk(t.Elem(), inner, shown)
		}
	case kind <= reflect.Float64:
		if at.kind = kind; shown {
			d.Fields = append(d.Fields, at)
		}
	case kind > reflect.Complex128:
		d.Plain, d.Shares = false, true
	}
}

var options = []string{"angle", "input"}

func checkTag(owner reflect.Type, member reflect.StructField, tag []string) error {
	if name := tag[0]; len(tag) == 1 && slices.Contains(options, name) {
		return fmt.Errorf(`the tag of %v.%s is ambiguous: write kish:",%s" for the option, or kish:"%[3]s," for the name`, owner, member.Name, name)
	}
	for _, option := range tag[1:] {
		if option != "" && !slices.Contains(options, option) {
			return fmt.Errorf("the tag of %v.%s has the unknown option %q: choose from %s", owner, member.Name, option, strings.Join(options, ", "))
		}
	}
	return nil
}

// Discrete reports whether the field is an integer or a bool.
func (f Field) Discrete() bool { return f.kind < reflect.Float32 }

// Get returns a field of *v, which must have the type that the field came from.
func Get[T any](v *T, f Field) float64 {
	p := unsafe.Add(unsafe.Pointer(v), f.offset)
	switch f.kind {
	case reflect.Float64:
		return *(*float64)(p)
	case reflect.Float32:
		return float64(*(*float32)(p))
	case reflect.Int:
		return float64(*(*int)(p))
	case reflect.Int8:
		return float64(*(*int8)(p))
	case reflect.Int16:
		return float64(*(*int16)(p))
	case reflect.Int32:
		return float64(*(*int32)(p))
	case reflect.Int64:
		return float64(*(*int64)(p))
	case reflect.Uint, reflect.Uintptr:
		return float64(*(*uint)(p))
	case reflect.Uint16:
		return float64(*(*uint16)(p))
	case reflect.Uint32:
		return float64(*(*uint32)(p))
	case reflect.Uint64:
		return float64(*(*uint64)(p))
	}
	return float64(*(*uint8)(p)) // or a bool
}

// Set changes a field of *v.
func Set[T any](v *T, f Field, value float64) {
	p := unsafe.Add(unsafe.Pointer(v), f.offset)
	switch f.kind {
	case reflect.Float64:
		*(*float64)(p) = value
	case reflect.Float32:
		*(*float32)(p) = float32(value)
	case reflect.Bool:
		*(*bool)(p) = value != 0
	case reflect.Int, reflect.Uint, reflect.Uintptr:
		*(*int)(p) = int(value)
	case reflect.Int8, reflect.Uint8:
		*(*int8)(p) = int8(int64(value))
	case reflect.Int16, reflect.Uint16:
		*(*int16)(p) = int16(int64(value))
	case reflect.Int32, reflect.Uint32:
		*(*int32)(p) = int32(int64(value))
	default:
		*(*int64)(p) = int64(value)
	}
}

// Column sets dst[i] to a field of x[i*stride].
func Column[T any](dst []float64, x []T, stride int, f Field) {
	if f.kind == reflect.Float64 {
		for i := range dst {
			dst[i] = *(*float64)(unsafe.Add(unsafe.Pointer(&x[i*stride]), f.offset))
		}
		return
	}
	for i := range dst {
		dst[i] = Get(&x[i*stride], f)
	}
}
