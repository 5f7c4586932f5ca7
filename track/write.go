package track

import (
	"bufio"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/kish-smc/kish/table"
)

// Columns names those that [Log.WriteRow] writes.
func (l *Log) Columns() []string {
	names := []string{"track", "x_mean", "y_mean", "x_sd", "y_sd", "speed_mean", "course_mean", "outlier"}
	if l.Degrees {
		names = append(names, "lat_mean", "lon_mean")
	}
	if slices.Contains(names, l.Time) {
		return append([]string{"time"}, names...)
	}
	return append([]string{l.Time}, names...)
}

// WriteRow adds a point to a table.
func (l *Log) WriteRow(w *table.Writer, t *Track, p Point) error {
	w.Cell(p.Label)
	w.Text(t.Name)
	for _, v := range []float64{p.X, p.Y, p.SDX, p.SDY, p.Speed, p.Course, p.Outlier} {
		w.Float(v)
	}
	if l.Degrees {
		w.Float(p.Lat)
		w.Float(p.Lon)
	}
	return w.EndRow()
}

// ErrNoDegrees means that a format needs latitudes and longitudes, and the log is in metres.
var ErrNoDegrees = errors.New("GeoJSON and GPX need latitudes and longitudes, and the log has none; write a .csv or .jsonl table")

// rounded keeps so many decimals. Eight of a degree are a millimetre.
func rounded(v float64, decimals int) float64 {
	return math.Round(v*math.Pow10(decimals)) / math.Pow10(decimals)
}

type object = map[string]any

// WriteGeoJSON writes a feature for each track, and a point for each wild fix. A track's
// properties times, speeds and courses have a value for each of its positions. A track that
// crosses the date line is cut there (RFC 7946, section 3.1.9).
func (r *Result) WriteGeoJSON(w io.Writer) error {
	if r.Origin == nil {
		return ErrNoDegrees
	}
	out := bufio.NewWriter(w)
	encoder, separator := json.NewEncoder(out), ""
	fmt.Fprint(out, `{"type":"FeatureCollection","features":[`+"\n")
	for _, t := range r.Tracks {
		for _, feature := range r.features(t) {
			fmt.Fprint(out, separator)
			if err := encoder.Encode(feature); err != nil {
				return err
			}
			separator = ","
		}
	}
	fmt.Fprint(out, "]}\n")
	return out.Flush()
}

func (r *Result) features(t *Track) (features []object) {
	add := func(kind string, coordinates any, properties object) {
		properties["track"] = t.Name
		features = append(features, object{"type": "Feature", "geometry": object{"type": kind, "coordinates": coordinates}, "properties": properties})
	}
	position := func(lat, lon float64) [2]float64 {
		return [2]float64{rounded(math.Remainder(lon, 360), 8), rounded(lat, 8)}
	}
	var line [][2]float64
	var times, speeds, courses []any
	finish := func() {
		properties := object{"fixes": t.Fixes, "distance": rounded(t.Distance, 3), "times": times, "speeds": speeds, "courses": courses}
		if len(line) == 1 {
			add("Point", line[0], properties)
		} else if len(line) > 1 {
			add("LineString", line, properties)
		}
		line, times, speeds, courses = nil, nil, nil, nil
	}
	for i, p := range t.Points {
		if i > 0 && math.Abs(p.Lon-t.Points[i-1].Lon) > 180 {
			finish()
		}
		var course any
		if !math.IsNaN(p.Course) {
			course = math.Mod(rounded(p.Course, 2), 360)
		}
		line, times = append(line, position(p.Lat, p.Lon)), append(times, r.when(p))
		speeds, courses = append(speeds, rounded(p.Speed, 3)), append(courses, course)
	}
	finish()
	for _, p := range t.Wild {
		add("Point", position(r.Origin.Degrees(p.FixX, p.FixY)), object{"time": r.when(p), "outlier": rounded(p.Outlier, 3)})
	}
	return features
}

func (r *Result) when(p Point) string {
	if r.log.dated(p.Time) {
		return instant(p.Time).Format(time.RFC3339Nano)
	}
	return p.Label
}

// WriteGPX writes GPX 1.0, the version whose points have a course and a speed. Points have times
// if the log has dates.
func (r *Result) WriteGPX(w io.Writer) error {
	if r.Origin == nil {
		return ErrNoDegrees
	}
	type point struct {
		Lat    string `xml:"lat,attr"`
		Lon    string `xml:"lon,attr"`
		Time   string `xml:"time,omitempty"`
		Course string `xml:"course,omitempty"`
		Speed  string `xml:"speed"`
	}
	type trk struct {
		Name   string  `xml:"name"`
		Points []point `xml:"trkseg>trkpt"`
	}
	decimal := func(v float64, decimals int) string { return strconv.FormatFloat(v, 'f', decimals, 64) }
	out := bufio.NewWriter(w)
	fmt.Fprint(out, xml.Header+`<gpx version="1.0" creator="kish" xmlns="http://www.topografix.com/GPX/1/0">`+"\n")
	encoder := xml.NewEncoder(out)
	encoder.Indent("", " ")
	for _, t := range r.Tracks {
		element := trk{Name: t.Name}
		for _, p := range t.Points {
			at := point{Lat: decimal(p.Lat, 8), Lon: decimal(min(p.Lon, 179.99999999), 8), Speed: decimal(p.Speed, 3)}
			if r.log.dated(p.Time) {
				at.Time = r.when(p)
			}
			if !math.IsNaN(p.Course) {
				at.Course = decimal(math.Mod(rounded(p.Course, 2), 360), 2)
			}
			element.Points = append(element.Points, at)
		}
		if err := encoder.Encode(element); err != nil {
			return err
		}
	}
	fmt.Fprint(out, "\n</gpx>\n")
	return out.Flush()
}
