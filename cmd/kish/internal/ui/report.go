package ui

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Object is a JSON object under construction.
type Object = map[string]any

// withNulls turns every float64 that is not finite, in a tree of objects and lists, into nil.
func withNulls(node any) any {
	switch v := node.(type) {
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
	case Object:
		converted := make(Object, len(v))
		for key, value := range v {
			converted[key] = withNulls(value)
		}
		return converted
	case []Object:
		return listWithNulls(v)
	case []float64:
		return listWithNulls(v)
	case []any:
		return listWithNulls(v)
	}
	return node
}

func listWithNulls[T any](list []T) []any {
	converted := make([]any, len(list))
	for i, v := range list {
		converted[i] = withNulls(v)
	}
	return converted
}

// Report prints result as JSON, or else the summary that human writes, with its tabs aligned.
func (a *App) Report(result any, human func(w io.Writer)) error {
	var text bytes.Buffer
	if a.JSON {
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(withNulls(result)); err != nil {
			return err
		}
	} else {
		w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		human(w)
		if err := w.Flush(); err != nil {
			return err
		}
	}
	if a.TableOnStdout {
		_, _ = text.WriteTo(a.Stderr) // The table is whole, and there is nowhere left to complain.
		return nil
	}
	_, err := text.WriteTo(a.Stdout)
	return err
}

// Printable keeps text from a file from moving the cursor or breaking the line.
func Printable(s string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return unicode.ReplacementChar
		}
		return c
	}, s)
}

// PrintableLines is Printable for a message, which may have several lines.
func PrintableLines(s string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return unicode.ReplacementChar
		}
		return c
	}, s)
}
