package smc

import (
	"fmt"
	"reflect"
	"strings"
)

// As returns the part of a model that has the ability A, such as [Densities]. The error
// wraps [ErrUnsupported] and says what is missing. Use it instead of a type assertion,
// because a model may have either of two further methods:
//
//	Unwrap() any            // the model that it wraps, whose abilities it shares
//	Lacks(ability any) error // given a nil *A: why it cannot be an A, or nil
//
// An inherited Lacks says nothing of an ability whose methods are all the model's own.
// A model that embeds another and replaces one of its three methods loses the abilities that
// restate that method, unless it replaces them too: an inherited [Proposer] would weigh by
// the old likelihood. What a model shares through Unwrap it vouches for; package smctest checks that.
func As[A any](model any) (A, error) {
	ability, ok, why := find[A](model)
	if ok {
		return ability, nil
	}
	if why != nil {
		return ability, fmt.Errorf("%w: %w", ErrUnsupported, why)
	}
	t := reflect.TypeFor[A]()
	name, _, _ := strings.Cut(t.String(), "[")
	var methods []string
	for method := range t.Methods() {
		methods = append(methods, method.Name)
	}
	return ability, fmt.Errorf("%w (%s): give it %s", ErrUnsupported, name, strings.Join(methods, ", "))
}

func find[A any](model any) (ability A, ok bool, why error) {
	for model != nil {
		if m, ok := model.(interface{ Lacks(ability any) error }); ok {
			if why := m.Lacks((*A)(nil)); why != nil && !overrides[A](model) {
				return ability, false, why
			}
		}
		if found, ok := model.(A); ok {
			if why = checkInherited[A](model, false); why != nil {
				return ability, false, why
			}
			return found, true, nil
		}
		wrapper, ok := model.(interface{ Unwrap() any })
		if !ok {
			break
		}
		if why = checkInherited[A](model, true); why != nil {
			return ability, false, why
		}
		model = wrapper.Unwrap()
	}
	return ability, false, nil
}

// Width returns how many elements make one of the model's particles: 1 unless it is [Wide].
func Width(model any) int {
	if wide, ok, _ := find[Wide](model); ok {
		return wide.Width()
	}
	return 1
}
