package table

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/kish-smc/kish/internal/words"
)

// Separators that are not one character.
const (
	blanks    = ' '
	oneColumn = '\n'
	jsonLines = '{'
)

// layout is how a table's lines divide into cells.
type layout struct {
	separator byte
	width     int
	required  int            // a row may lack the text columns after this many
	spans     []span         // of aligned columns, or nil
	keys      map[string]int // of JSON Lines
	named     bool
	numbered  bool // the header has no name for the first column, which must number the rows
	multiline bool
	strays    bool // an open quote is an ordinary character
}

var errOpenQuote = errors.New("a quote is not closed on this line; give --quotes stray if it is part of the text, or --quotes multiline if the cell goes on below")

// cells appends exactly l.width cells to dst, unless the line is malformed.
func (l *layout) cells(dst [][]byte, line []byte) ([][]byte, error) {
	if l.separator == jsonLines {
		return l.jsonCells(dst, line)
	}
	dst, err := split(dst, line, l.separator)
	if l.strays {
		err = nil
	}
	if err != nil || len(dst) == l.width {
		return dst, err
	}
	if l.spans != nil {
		if placed := place(line, l.spans); placed != nil {
			return placed, nil
		}
	}
	found := len(dst)
	if found < l.required && firstFilled(dst) != nil || found > l.width && firstFilled(dst[l.width:]) != nil {
		return dst, fmt.Errorf("the row has %s, but the table has %s", words.Plural(found, "cell"), words.Plural(l.width, "column"))
	}
	for len(dst) < l.width {
		dst = append(dst, nil)
	}
	return dst[:l.width], nil
}

// split cuts a line at its separators, as RFC 4180 does, and trims each cell. A quote
// that is not closed is an error, and the cells then have it as an ordinary character.
func split(dst [][]byte, line []byte, separator byte) (_ [][]byte, err error) {
	if separator == blanks {
		for _, s := range blankSeparated(line) {
			dst = append(dst, unquote(line[s.from:s.to]))
		}
		if len(dst) == 0 {
			dst = append(dst, nil)
		}
		return dst, nil
	}
	for len(dst) <= maxColumns {
		for len(line) > 0 && line[0] == ' ' {
			line = line[1:]
		}
		quoted := 0
		if len(line) > 0 && line[0] == '"' {
			if quoted = closingQuote(line[1:]) + 1; quoted == 0 {
				err = errOpenQuote
			}
		}
		end := bytes.IndexByte(line[quoted:], separator)
		if end < 0 {
			return append(dst, unquote(trim(line))), err
		}
		end += quoted
		dst, line = append(dst, unquote(trim(line[:end]))), line[end+1:]
	}
	return dst, err
}

func unquote(cell []byte) []byte {
	if len(cell) < 2 || cell[0] != '"' || cell[len(cell)-1] != '"' {
		return cell
	}
	cell = trim(cell[1 : len(cell)-1])
	if bytes.IndexByte(cell, '"') >= 0 {
		return bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
	}
	return cell
}

func trim(text []byte) []byte {
	if n := len(text); n > 0 && text[0]-'!' < '~'-' ' && text[n-1]-'!' < '~'-' ' {
		return text // Both ends are printable ASCII.
	}
	return bytes.TrimSpace(text)
}

func firstFilled(cells [][]byte) []byte {
	for _, cell := range cells {
		if len(cell) > 0 {
			return cell
		}
	}
	return nil
}

func isEmptyRow(line []byte) bool {
	return len(bytes.Trim(line, " \t,;|")) == 0
}

// isComment tells whether a trimmed line is a comment or a Markdown fence.
func isComment(line []byte) bool {
	if len(line) == 0 {
		return false
	}
	switch line[0] {
	case '#':
		for _, code := range [...]string{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"} {
			if bytes.HasPrefix(line, []byte(code)) {
				return false // A spreadsheet's error value.
			}
		}
		return true
	case '/':
		return bytes.HasPrefix(line, []byte("//"))
	case '`':
		return bytes.HasPrefix(line, []byte("```"))
	}
	return false
}
