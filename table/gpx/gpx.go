// Package gpx reads the tracks of a GPX 1.0 or 1.1 file as a table.
//
// The columns are time, track, lat, lon, ele and accuracy, which is 3 m times a point's HDOP.
// Points without a time are left out, unless none has one: there is then no time column. Waypoints
// and routes are not tracks. The file is streamed, and its times are passed on as they are written.
package gpx

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/table"
)

// Decoder reads GPX, when it is among [table.Options.Decoders].
type Decoder struct{}

var opening = regexp.MustCompile(`^\s*<(\?xml|!--|!DOCTYPE gpx|(\w+:)?gpx\b)`)

// Recognizes takes any XML, since the first line need not show what kind it is.
func (Decoder) Recognizes(start []byte) bool {
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		start = bytes.TrimPrefix(start, []byte(mark))
	}
	return opening.Match(bytes.ReplaceAll(start, []byte{0}, nil))
}

// Decode reads up to the first point that has a time.
func (Decoder) Decode(in *table.Input, _ table.Options) (table.Rows, error) {
	r := &rows{elements: newElements(in), names: map[string]int{}}
	for {
		p, err := r.next()
		switch {
		case err == io.EOF && len(r.queue) == 0:
			return nil, fmt.Errorf("it has no track points (trkpt); waypoints and routes are not read")
		case err == io.EOF:
			r.firstColumn = 1
			return r, nil
		case err != nil:
			return nil, err
		case p[timeCell] != "":
			r.untimed, r.queue = len(r.queue), []point{p}
			return r, nil
		case len(r.queue) == maxUntimed:
			return nil, fmt.Errorf("it starts with more points without a time than the limit of %s; split it", words.Count(maxUntimed))
		}
		r.queue = append(r.queue, p)
	}
}

const maxUntimed = 1_000_000

const (
	timeCell = iota
	trackCell
	latCell
	lonCell
	eleCell
	accuracyCell
)

type point [accuracyCell + 1]string

var header = point{"time", "track", "lat", "lon", "ele", "accuracy"}

type rows struct {
	*elements
	queue       []point
	firstColumn int // 1 if there are no times
	started     bool
	untimed     int

	tracks      int
	title, name string // of the current track: as written, and as told apart from the others
	names       map[string]int
}

func (r *rows) Read() ([]string, error) {
	if !r.started {
		r.started = true
		return new(header)[r.firstColumn:], nil
	}
	if len(r.queue) > 0 {
		p := r.queue[0]
		r.queue = r.queue[1:]
		return p[r.firstColumn:], nil
	}
	for {
		p, err := r.next()
		if err != nil || p[timeCell] != "" {
			return p[:], err
		}
		r.untimed++
	}
}

// next returns the next track point.
func (r *rows) next() (p point, _ error) {
	for {
		token, err := r.token()
		if err != nil {
			return p, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			if r.at("trk") {
				r.tracks, r.title, r.name = r.tracks+1, "", ""
			} else if r.at("trk", "trkseg", "trkpt") {
				p = point{trackCell: r.trackName(), latCell: attribute(t, "lat"), lonCell: attribute(t, "lon")}
			}
		case xml.EndElement:
			text := string(bytes.TrimSpace(r.text))
			switch {
			case r.at("trk", "name"):
				r.title = text
			case r.at("trk", "trkseg", "trkpt", "time"):
				p[timeCell] = text
			case r.at("trk", "trkseg", "trkpt", "ele"):
				p[eleCell] = text
			case r.at("trk", "trkseg", "trkpt", "hdop"):
				if hdop, err := strconv.ParseFloat(text, 64); err == nil && hdop > 0 {
					p[accuracyCell] = strconv.FormatFloat(hdop*gps.RangeError, 'f', 2, 64)
				}
			case r.at("trk", "trkseg", "trkpt"):
				r.sincePoint = 0
				return p, nil
			}
		}
	}
}

// trackName numbers a track that has no name, or the name of an earlier one.
func (r *rows) trackName() string {
	if r.name == "" {
		base := cmp.Or(strings.Join(strings.Fields(r.title), " "), strconv.Itoa(r.tracks))
		for r.name = base; r.names[r.name] > 0; r.name = fmt.Sprintf("%s (%d)", base, r.names[base]) {
			r.names[base]++
		}
		r.names[r.name] = 1
	}
	return r.name
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

func (r *rows) Notes() []string {
	if r.untimed == 0 {
		return nil
	}
	return []string{"left out " + words.Plural(r.untimed, "track point") + " without a time"}
}

func (*rows) Named() bool       { return true }
func (*rows) Typed(int) bool    { return true }
func (*rows) Progress() float64 { return 0 }
func (*rows) Close() error      { return nil }
