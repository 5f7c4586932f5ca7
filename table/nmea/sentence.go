package nmea

import (
	"bytes"
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	gonmea "github.com/adrianmo/go-nmea"

	"github.com/kish-smc/kish/gps"
)

// A report is what one or more sentences say of an instant.
type report struct {
	timed    bool
	clock    time.Duration // since midnight
	date     time.Time
	placed   bool
	lat, lon float64
	rank     int // of the sentence that placed it
	hdop, sd float64
}

func (r *report) merge(other report) {
	if other.placed && other.rank > r.rank {
		r.placed, r.lat, r.lon, r.rank = true, other.lat, other.lon, other.rank
	}
	if r.date.IsZero() {
		r.date = other.date
	}
	r.hdop, r.sd = cmp.Or(other.hdop, r.hdop), cmp.Or(other.sd, r.sd)
}

func (r report) accuracy() float64 { return cmp.Or(r.sd, r.hdop*gps.RangeError) }

// wanted finds a sentence of a kind that is used, after any time stamp or tag of a logger's.
var wanted = regexp.MustCompile(`\$[A-OQ-Z][A-Z](RMC|GGA|GNS|GLL|ZDA|GST),[^$*]*(\*\w{0,2})?`)

// parse returns an untimed report for a line that is of no use, and an error for a damaged one.
func parse(line []byte) (r report, err error) {
	raw := string(bytes.TrimSpace(wanted.Find(line)))
	if raw == "" {
		return r, nil
	}
	// The library's own types refuse a whole sentence for an empty position, as a receiver
	// without a fix writes, or for a field that is not needed here. So only its fields are read.
	fields := func(s gonmea.BaseSentence) (gonmea.Sentence, error) { return s, nil }
	parser := gonmea.SentenceParser{CustomParsers: map[string]gonmea.ParserFunc{raw[3:6]: fields}, CheckCRC: checkSum}
	sentence, err := parser.Parse(raw)
	if err != nil {
		return r, err
	}
	s := sentence.(gonmea.BaseSentence)
	p := gonmea.NewParser(s)
	clock, position := 0, -1
	switch s.Type {
	case "GLL":
		if clock, r.rank = 4, 1; len(s.Fields) < 6 {
			return report{}, nil // Early versions have no time.
		} else if s.Fields[5] == "A" {
			position = 0
		}
	case "RMC":
		if r.rank = 3; p.String(1, "status") == "A" {
			position = 2
			if d := p.Date(8, "date"); d.Valid {
				r.date = dateOf(1980+(d.YY+20)%100, d.MM, d.DD) // GPS began in 1980.
			}
		}
	case "GGA", "GNS":
		if r.rank = 2; strings.Trim(p.String(5, "quality"), "0N") != "" {
			position, r.hdop = 1, size(p.String(7, "HDOP"))
		}
	case "ZDA":
		r.date = dateOf(int(p.Int64(3, "year")), int(p.Int64(2, "month")), int(p.Int64(1, "day")))
	case "GST":
		r.sd = math.Hypot(size(p.String(5, "latitude's sd")), size(p.String(6, "longitude's sd"))) / math.Sqrt2
	}
	if position >= 0 && p.String(position, "latitude") != "" {
		r.placed, r.lat, r.lon = true, p.LatLong(position, position+1, "latitude"), p.LatLong(position+2, position+3, "longitude")
	}
	t := p.Time(clock, "time")
	r.timed = t.Valid && t.Hour < 24
	r.clock = time.Duration(((t.Hour*60+t.Minute)*60+t.Second)*1000+t.Millisecond) * time.Millisecond
	return r, p.Err()
}

// checkSum allows a sentence without a checksum, which early versions made optional, if it has
// too many fields to have been cut off in one that is read.
func checkSum(s gonmea.BaseSentence, fields string) error {
	least := 10
	if slices.Contains([]string{"GLL", "ZDA"}, s.Type) {
		least = 6
	}
	if !strings.Contains(s.Raw, "*") && len(s.Fields) >= least {
		return nil
	}
	return gonmea.CheckCRC(s, fields)
}

// dateOf returns the zero time for a date that a receiver gives before it knows better.
func dateOf(year, month, day int) time.Time {
	if year < 1980 || year > 2200 || month < 1 || month > 12 || day < 1 || day > 31 {
		return time.Time{}
	}
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
}

// size returns 0 for anything but a positive number.
func size(field string) float64 {
	if v, err := strconv.ParseFloat(field, 64); err == nil && v > 0 && v < 1e9 {
		return v
	}
	return 0
}
