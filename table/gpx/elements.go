package gpx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxDepth        = 100
	maxTokenBytes   = 1 << 20
	maxBetweenBytes = 32 << 20
)

// elements streams XML within limits, which package xml does not have. It expands no entities
// but the standard ones, and fetches nothing.
type elements struct {
	decoder *xml.Decoder
	path    []string // of the open elements
	closing bool     // the last of them has just ended
	text    []byte   // since the last start tag

	in                     io.Reader
	sinceToken, sincePoint int // bytes
}

func newElements(in io.Reader) *elements {
	e := &elements{in: transform.NewReader(in, unicode.BOMOverride(transform.Nop))}
	e.decoder = xml.NewDecoder(limited{e})
	e.decoder.Entity = xml.HTMLEntity
	e.decoder.CharsetReader = func(label string, in io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return in, nil // The byte-order mark has seen to it.
		}
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, errors.New("save the file as UTF-8")
		}
		return encoding.NewDecoder().Reader(in), nil
	}
	return e
}

type limited struct{ *elements }

func (l limited) Read(p []byte) (int, error) {
	switch {
	case l.sinceToken > maxTokenBytes || len(l.text) > maxTokenBytes:
		return 0, l.errorf("a tag or a text is longer than the limit of 1 MiB")
	case l.sincePoint > maxBetweenBytes:
		return 0, l.errorf("there is no track point in 32 MiB, which is the limit; save the tracks alone")
	}
	n, err := l.in.Read(p)
	l.sinceToken, l.sincePoint = l.sinceToken+n, l.sincePoint+n
	return n, err
}

func (e *elements) errorf(format string, args ...any) error {
	line, _ := e.decoder.InputPos()
	return fmt.Errorf("line %d of the XML: %s", line, fmt.Sprintf(format, args...))
}

// token returns the next one. Its element is the last of the path, even at its end tag.
func (e *elements) token() (xml.Token, error) {
	if e.closing {
		e.path, e.closing, e.text = e.path[:len(e.path)-1], false, e.text[:0]
	}
	token, err := e.decoder.Token()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok && strings.Contains(syntax.Msg, "unexpected EOF") {
		return nil, e.errorf("the file is cut short; copy it again, or close its last track")
	} else if ok {
		return nil, e.errorf("%.200s; correct it, or export the file again", syntax.Msg)
	}
	e.sinceToken = 0
	switch t := token.(type) {
	case xml.StartElement:
		if len(e.path) == 0 && t.Name.Local != "gpx" {
			return nil, e.errorf("it starts with <%.40s>, so it is not GPX; convert it to GPX or CSV", t.Name.Local)
		} else if len(e.path) == maxDepth {
			return nil, e.errorf("elements are nested deeper than the limit of %d", maxDepth)
		}
		e.path, e.text = append(e.path, t.Name.Local), e.text[:0]
	case xml.CharData:
		e.text = append(e.text, t...)
	case xml.EndElement:
		e.closing = true
	}
	return token, err
}

// at reports whether the current element has this path below the root.
func (e *elements) at(path ...string) bool {
	return len(e.path) > 0 && slices.Equal(e.path[1:], path)
}
