package series

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// plainNumber is the value of [Options.TimeFormat] for digits that are not packed.
const plainNumber = "number"

// A field is one part of a time.
type field int

const (
	years field = iota
	quarters
	months
	weeks
	days
	yearDays
	hours
	minutes
	seconds
	millis
	literal
)

// A pattern reads and writes times that are spelt in digits, such as yyyyww.
type pattern struct {
	name     string
	pieces   []piece
	has      [literal]bool
	finest   field
	width    int  // of the whole
	decimals int  // after the point, if it looks like a number with one
	named    bool // its month is a name
	fiscal   bool // its year is followed by the end of the next, as in 2019-20
}

type piece struct {
	field
	width int
	text  string // of a literal
}

var pieces = []struct {
	code string
	field
}{
	{"yyyy", years}, {"yy", years}, {"q", quarters}, {"mm", months}, {"ww", weeks}, {"ddd", yearDays}, {"dd", days},
	{"hh", hours}, {"ss", seconds}, {"fff", millis},
}

var monthName = regexp.MustCompile(`[A-Za-z]{3,}`)

// compile returns nil unless the text is a pattern that fixes a time.
func compile(text string) *pattern {
	p := &pattern{name: strings.ToLower(text)}
	for rest := p.name; rest != ""; {
		next := piece{literal, 1, strings.ToUpper(rest[:1])}
		for _, c := range pieces {
			if strings.HasPrefix(rest, c.code) && !strings.HasPrefix(rest, "www") && !strings.HasPrefix(rest, "qq") {
				next = piece{field: c.field, width: len(c.code)}
				break
			}
		}
		if rest = rest[next.width:]; next.field == months && (p.has[hours] || strings.HasPrefix(strings.TrimLeft(rest, ":."), "ss")) {
			next.field = minutes
		}
		if next.field == literal && !strings.Contains("-/.:_ WQTM", next.text) || next.field != literal && p.has[next.field] {
			return nil
		} else if next.field != literal {
			p.has[next.field], p.finest = true, max(p.finest, next.field)
		}
		p.pieces, p.width = append(p.pieces, next), p.width+next.width
	}
	if whole, fraction, found := strings.Cut(p.name, "."); found && strings.Trim(whole+fraction, "yqmwdhsf") == "" {
		p.decimals = len(fraction)
	}
	within := 0 // ways of dividing the year
	for _, f := range []field{quarters, months, weeks, yearDays} {
		if p.has[f] {
			within++
		}
	}
	if within > 1 || within == 1 && !p.has[years] || p.has[days] && !p.has[months] || p.has[weeks] && p.hasClock() || !p.has[years] && !p.hasClock() {
		return nil
	}
	return p
}

func (p *pattern) hasClock() bool { return p.finest >= hours }

// step returns the length of the finest field, in seconds.
func (p *pattern) step() float64 {
	return [...]float64{year, 3 * month, month, week, day, day, 3600, 60, 1, 1e-3}[p.finest]
}

// unit returns what dt counts in, unless the user says.
func (p *pattern) unit() unit {
	return findUnit([...]string{"years", "quarters", "months", "weeks", "days", "days", "seconds"}[min(p.finest, hours)])
}

// parse reads text, and also returns a numbered week as yyyyww. As programs write numbers,
// zeros at either end may be lost, and there may be a fraction: of zeros, or of a second.
func (p *pattern) parse(text string) (at instant, yearWeek int32, ok bool) {
	v := [literal]int{years: 1970, quarters: 1, months: 1, days: 1, yearDays: 1}
	if name := monthName.FindString(text); p.named && (name == "" || strings.HasPrefix(text, name) != (p.pieces[0].field == months)) {
		return at, 0, false
	} else if p.named {
		text = strings.Replace(text, name, fieldText(name), 1)
	}
	if p.fiscal {
		n, err := strconv.Atoi(text[:min(len(text), 4)])
		if text, ok = strings.CutSuffix(text, fmt.Sprintf("%02d", (n+1)%100)); err != nil || !ok {
			return at, 0, false
		}
	}
	if whole, fraction, _ := strings.Cut(text, "."); len(fraction) < p.decimals {
		text = whole + "." + fraction + strings.Repeat("0", p.decimals-len(fraction)) // October is 2019.1.
	}
	for i := 0; i < len(p.pieces); {
		if piece := p.pieces[i]; piece.field == literal {
			if text == "" || !strings.EqualFold(text[:1], piece.text) {
				return at, 0, false
			}
			text, i = text[1:], i+1
			continue
		}
		end, length, n := i, 0, 0
		for ; end < len(p.pieces) && p.pieces[end].field != literal; end++ {
		}
		for ; length < len(text) && length < 18 && text[length]-'0' < 10; length++ {
			n = 10*n + int(text[length]-'0')
		}
		if length == 0 {
			return at, 0, false
		}
		for k := end - 1; k > i; k-- {
			base := int(math.Pow10(p.pieces[k].width))
			v[p.pieces[k].field], n = n%base, n/base
		}
		v[p.pieces[i].field], text, i = n, text[length:], end
	}
	fraction := 0.0
	if text != "" {
		if fraction = roughly("0" + text); !(fraction == 0 || fraction < 1 && p.finest == seconds) || text[0] != '.' && text[0] != ',' {
			return at, 0, false
		}
	}
	return p.assemble(v, fraction)
}

func (p *pattern) assemble(v [literal]int, fraction float64) (at instant, yearWeek int32, ok bool) {
	if p.has[years] && !strings.Contains(p.name, "yyyy") && v[years] < 100 {
		v[years] = 1950 + (v[years]+50)%100
	}
	// The first field of a stopwatch has no end, and a leap second is the start of the next.
	open := !p.has[years] && strings.Contains(p.name, ":")
	if v[years] < 1700 || v[years] > 2200 || v[quarters] < 1 || v[quarters] > 4 || v[months] < 1 || v[months] > 12 ||
		v[hours] > 24 && !open || v[minutes] > 59 && (p.has[hours] || !open) || v[seconds] > 60 || v[hours]+v[minutes] > 1e7 {
		return at, 0, false
	}
	if p.has[weeks] {
		n := 100*v[years] + min(v[weeks], 99)
		if at.Whole, ok = weekStart(n, false); !ok {
			at.Whole, ok = weekStart(n, true)
			at.MMWR = true
		}
		return at, int32(n), ok
	}
	t := time.Date(v[years], time.Month(v[months]+3*(v[quarters]-1)), v[days]+v[yearDays]-1, 0, 0, 0, 0, time.UTC)
	at = instant{Whole: t.Unix() + int64(3600*v[hours]+60*v[minutes]+v[seconds]), Rest: fraction + float64(v[millis])/1e3}
	return at, 0, !p.has[days] && !p.has[yearDays] || p.has[days] && t.Day() == v[days] || p.has[yearDays] && t.YearDay() == v[yearDays]
}

// spell writes a time, with the fraction and the leading zeros of the examples.
func (p *pattern) spell(at instant, like examples) string {
	t := at.wall()
	v := [literal]int{t.Year(), (int(t.Month()) + 2) / 3, int(t.Month()), 0, t.Day(), t.YearDay(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1e6}
	if p.has[weeks] {
		n := weekOf(at)
		v[years], v[weeks] = n/100, n%100
	}
	if !p.has[years] && strings.Contains(p.name, ":") && p.has[hours] {
		v[hours] = int(t.Unix() / 3600)
	} else if !p.has[years] && !p.has[hours] {
		v[minutes] = int(t.Unix() / 60)
	}
	var b strings.Builder
	for _, piece := range p.pieces {
		if piece.field == literal {
			b.WriteString(piece.text)
		} else if piece.field == months && p.named {
			b.WriteString(t.Format("Jan"))
		} else if piece.field == years && piece.width == 2 {
			fmt.Fprintf(&b, "%02d", v[years]%100)
		} else {
			fmt.Fprintf(&b, "%0*d", piece.width, v[piece.field])
		}
	}
	text := b.String()
	if p.fiscal {
		return fmt.Sprintf("%s%02d", text, (v[years]+1)%100)
	} else if p.named || strings.Contains(p.name, ".") {
		return text
	}
	for whole, _, _ := strings.Cut(like.Shortest, "."); len(whole) < p.width && len(text) > len(whole) && text[0] == '0' && text[1]-'0' < 10; {
		text = text[1:]
	}
	_, zeros, _ := strings.Cut(like.Last, ".")
	fraction := ""
	if p.finest == seconds {
		fraction = strings.TrimPrefix(t.Round(time.Microsecond).Format(".999999"), ".")
	}
	if fraction += strings.Repeat("0", max(0, len(zeros)-len(fraction))); fraction != "" {
		text += "." + fraction
	}
	return text
}
