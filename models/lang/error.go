package lang

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// An Error is a fault at a place in a model, found while compiling or running it. A filter
// wraps one in an smc.StepError, which names the row.
type Error struct {
	File string
	// Line and Column count from 1, in characters. Both are 0 if no place is to blame.
	Line, Column int
	Message      string
	// Datum means that an observed value is at fault, such as a count that is not whole.
	Datum bool

	text string // the whole source
}

func (s source) locate(fault *syntax.Error) *Error {
	return &Error{s.name, fault.Pos.Line, fault.Pos.Column, fault.Message, fault.Datum, s.text}
}

// Error gives the place and the message, and below them the line with a caret.
func (e *Error) Error() string {
	lines := strings.Split(e.text, "\n")
	if e.Line < 1 || e.Line > len(lines) || strings.TrimSpace(e.text) == "" {
		return e.place() + e.Message
	}
	before, after := excerpt(lines[e.Line-1], e.Column)
	number := ""
	if e.File != "" || len(lines) > 1 {
		number = strconv.Itoa(e.Line)
	}
	return fmt.Sprintf("%s%s\n  %s | %s%s\n  %*s | %*s^", e.place(), e.Message,
		number, before, after, len(number), "", uniseg.StringWidth(before), "")
}

func (e *Error) place() string {
	switch {
	case e.File == "":
		return ""
	case e.Line == 0:
		return visible(e.File) + ": "
	}
	return fmt.Sprintf("%s:%d:%d: ", visible(e.File), e.Line, e.Column)
}

// excerpt cuts a line at a column, and keeps of each side what fits a terminal.
func excerpt(line string, column int) (before, after string) {
	const most = 80
	runes := []rune(line)
	at := min(max(column-1, 0), len(runes))
	before, after = string(runes[:at]), string(runes[at:])
	if at > most {
		before = "…" + string(runes[at-most/2:at])
	}
	if len(runes)-at > most {
		after = string(runes[at:at+most/2]) + "…"
	}
	return visible(before), visible(after)
}

// visible keeps a file's control characters away from the terminal.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case r == '\uFEFF':
			return -1
		case !unicode.IsGraphic(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
