package gpx_test

import (
	"fmt"
	"io"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/kish-smc/kish/table"
	"github.com/kish-smc/kish/table/gpx"
)

var options = table.Options{Decoders: []table.Decoder{gpx.Decoder{}}}

const walk = `<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">
 <metadata><name>Sunday</name><time>2020-01-01T00:00:00Z</time></metadata>
 <wpt lat="1" lon="1"><time>2020-01-01T00:00:00Z</time></wpt>
 <trk><name>Côte &amp; back</name><trkseg>
  <trkpt lat="46.4" lon="7.4"/>
  <trkpt lat="46.5" lon="7.5"><ele>900</ele><time>2024-05-04T09:00:00.25Z</time><hdop>1.5</hdop></trkpt>
 </trkseg><trkseg>
  <trkpt lon="7.6" lat="46.6"><time>2024-05-04T11:00:05+02:00</time><extensions><time>no</time></extensions></trkpt>
 </trkseg></trk>
 <trk><trkseg><trkpt lat="-1" lon="-2"><time>2024-05-05T09:00:00Z</time></trkpt></trkseg></trk>
 <trk><name><![CDATA[Côte & back]]></name><trkseg><trkpt lat="3" lon="4"><time>2024-05-06T09:00:00Z</time></trkpt></trkseg></trk>
</gpx>
`

func Example() {
	r, err := table.FromBytes([]byte(walk), "walk.gpx", table.Options{Decoders: []table.Decoder{gpx.Decoder{}}})
	if err != nil {
		log.Fatal(err)
	}
	for r.Next() {
		fmt.Printf("%s: %s, %s at %s\n", r.Text(r.Find("track")), r.Text(r.Find("lat")), r.Text(r.Find("lon")), r.Text(r.Find("time")))
	}
	fmt.Println(r.Notes())
	// Output:
	// Côte & back: 46.5, 7.5 at 2024-05-04T09:00:00.25Z
	// Côte & back: 46.6, 7.6 at 2024-05-04T11:00:05+02:00
	// 2: -1, -2 at 2024-05-05T09:00:00Z
	// Côte & back (2): 3, 4 at 2024-05-06T09:00:00Z
	// [walk.gpx: left out 1 track point without a time]
}

func read(in io.Reader) (rows []string, _ error) {
	r, err := table.NewReader(in, "log", options)
	if err != nil {
		return nil, err
	}
	for r.Next() {
		row := ""
		for k, c := range r.Columns() {
			row += c.Name + "=" + r.Text(k) + " "
		}
		rows = append(rows, row)
	}
	return rows, r.Err()
}

func TestHoweverItIsSaved(t *testing.T) {
	want, err := read(strings.NewReader(walk))
	require.NoError(t, err)
	assert.Contains(t, want[0], "ele=900 accuracy=4.50")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(walk, "UTF-8", "UTF-16", 1))
	require.NoError(t, err)
	latin, err := charmap.ISO8859_1.NewEncoder().String(strings.Replace(walk, "UTF-8", "ISO-8859-1", 1))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"UTF-16": wide, "Latin-1": latin, "a byte-order mark": "\ufeff" + walk, "one line": strings.ReplaceAll(walk, "\n", ""),
		"no declaration": walk[strings.Index(walk, "<gpx"):], "CRLF": strings.ReplaceAll(walk, "\n", "\r\n"),
	} {
		got, err := read(strings.NewReader(text))
		assert.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestWithoutAnyTimes(t *testing.T) {
	rows, err := read(strings.NewReader(`<gpx><trk><trkseg><trkpt lat="1" lon="2"/><trkpt lat="3" lon="4"/></trkseg></trk></gpx>`))
	require.NoError(t, err)
	assert.Equal(t, []string{"track=1 lat=1 lon=2 ele= accuracy= ", "track=1 lat=3 lon=4 ele= accuracy= "}, rows)
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), max(1, len(p)/len(e)))), nil
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ start, repeated, want string }{
		{walk[:len(walk)-30], "", "cut short"},
		{strings.Replace(walk, "</ele>", "</elev>", 1), "", "line 7 of the XML"},
		{`<?xml version="1.0"?><kml></kml>`, "", "<kml>, so it is not GPX"},
		{`<gpx><rte><rtept lat="1" lon="2"/></rte></gpx>`, "", "routes are not read"},
		{`<!DOCTYPE gpx [<!ENTITY a "aaaa">]><gpx><trk><name>&a;</name></trk></gpx>`, "", "entity &a;"},
		{"<gpx>", "<a>", "nested deeper"},
		{"<gpx><trk><name>", "a", "1 MiB"},
		{`<gpx creator="`, "a", "1 MiB"},
		{"<gpx><trk><name>", strings.Repeat("a", 100) + "<!---->", "1 MiB"},
	} {
		var in io.Reader = strings.NewReader(c.start)
		if c.repeated != "" {
			in = io.MultiReader(in, endless(c.repeated))
		}
		_, err := read(in)
		assert.ErrorContains(t, err, c.want)
	}
}
