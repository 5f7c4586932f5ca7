// Package usage marks the errors that come from what was asked for, as opposed to failures
// of the work. The command gives them an exit status of their own.
package usage

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kish-smc/kish/internal/words"
)

type mistake struct{ error }

func (e mistake) Unwrap() error { return e.error }

// Mark returns err as a mistake of usage.
func Mark(err error) error { return mistake{err} }

// Errorf is [Mark] for a new error.
func Errorf(format string, args ...any) error { return mistake{fmt.Errorf(format, args...)} }

// Is reports whether err has been marked.
func Is(err error) bool {
	_, is := errors.AsType[mistake](err)
	return is
}

// Unknown is the error for a name that is not among the choices.
func Unknown(what, got string, choices []string) error {
	if len(choices) == 0 {
		return Errorf("unknown %s %q; there are none", what, got)
	}
	hint := ""
	if name := words.Nearest(got, choices); name != "" {
		hint = fmt.Sprintf(" (did you mean %s?)", name)
	}
	return Errorf("unknown %s %q%s; the choices are %s", what, got, hint, strings.Join(choices, ", "))
}
