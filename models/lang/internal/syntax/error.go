package syntax

import (
	"fmt"
)

// An Error is a fault at a place in the text. Every stage of the compiler reports these.
type Error struct {
	Pos     Pos
	Message string
	Datum   bool // an observed value is at fault, and not the text
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Pos.Line, e.Pos.Column, e.Message) }

// Errorf returns an [Error] at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}
