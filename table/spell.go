package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Spell writes t in the way of the examples, which are cells of date column k, and in the
// zone of the first that will serve. If none will, it writes ISO 8601.
func (r *Reader) Spell(k int, t time.Time, examples ...string) string {
	parser := r.columns[k].dates
	t = t.Round(time.Microsecond)
	var all [][]string
	for _, example := range examples {
		all = append(all, dateToken.FindAllString(example, -1))
	}
	for i, example := range examples {
		like, err := parser.parse([]byte(example))
		if err != nil {
			continue
		}
		_, offset := like.Zone()
		s := speller{t.In(time.FixedZone("", offset)), all}
		// Reading it back shows which order is the column's.
		for _, order := range [...]string{"md", "dy", "dmy", "mdy", "ymd"} {
			text := s.respell(all[i], order)
			back, err := parser.parse([]byte(text))
			if miss := t.Sub(back.Time); err == nil && (miss == 0 || !back.HasDate && miss%(24*time.Hour) == 0) {
				return text
			}
		}
	}
	switch c := r.columns[k]; {
	case !c.HasDate:
		return t.UTC().Format("15:04:05.999999")
	case !c.HasClock && t.Unix()%86400 == 0:
		return t.UTC().Format(time.DateOnly)
	}
	return t.UTC().Format("2006-01-02 15:04:05.999999")
}

var dateToken = regexp.MustCompile(`\d+:\d\d(?::\d\d(?:[.,]\d+)?)?|\d+|[A-Za-z]+|.`)

type speller struct {
	time.Time
	examples [][]string // as tokens
}

// respell puts its own time into the tokens of another. Order gives the parts of the short
// numbers in the date; beside the name of a month, the first is the day.
func (s speller) respell(tokens []string, order string) string {
	var text strings.Builder
	twelveHours := slices.ContainsFunc(tokens, func(t string) bool { return strings.EqualFold(t, "am") || strings.EqualFold(t, "pm") })
	pastClock, before := false, ""
	for i, token := range tokens {
		spelt := token
		switch n := len(token); {
		case !isDigit(token[0]):
			spelt = s.word(i, token, before)
		case pastClock && (n != 4 || before != " "): // a zone
		case strings.Contains(token, ":"):
			spelt, pastClock = s.clock(i, token, twelveHours), true
		case n == 8:
			spelt = s.Format("20060102")
		case n == 6:
			spelt, pastClock = s.Format("150405"), true
		case n == 4:
			spelt = s.Format("2006")
		case before == "Q":
			spelt = strconv.Itoa((int(s.Month()) + 2) / 3)
		case order != "":
			value := map[byte]int{'d': s.Day(), 'm': int(s.Month()), 'y': s.Year() % 100}[order[0]]
			if spelt = fmt.Sprintf("%02d", value); order[0] != 'y' && s.isTerse(i) {
				spelt = strconv.Itoa(value)
			}
			order = order[1:]
		}
		text.WriteString(spelt)
		before = token
	}
	return text.String()
}

// isTerse tells whether token i goes without a leading zero: no example has one there, and
// some number in one is a single digit.
func (s speller) isTerse(i int) (terse bool) {
	for _, tokens := range s.examples {
		if i < len(tokens) && len(tokens[i]) > 1 && tokens[i][0] == '0' && isDigit(tokens[i][1]) {
			return false
		}
		terse = terse || slices.ContainsFunc(tokens, func(t string) bool { return isDigit(t[0]) && (len(t) == 1 || t[1] == ':') })
	}
	return terse
}

func (s speller) clock(i int, like string, twelveHours bool) string {
	hour := s.Hour()
	if twelveHours {
		hour = (hour+11)%12 + 1
	}
	text := fmt.Sprintf("%02d:%02d", hour, s.Minute())
	if s.isTerse(i) {
		text = strings.TrimPrefix(text, "0")
	}
	if strings.Count(like, ":") > 1 || s.Second()+s.Nanosecond() > 0 {
		text += s.Format(":05")
	}
	mark, fraction := ".", strings.TrimPrefix(s.Format(".999999"), ".")
	if at := strings.IndexAny(like, ".,"); at >= 0 {
		mark, fraction = like[at:at+1], fraction+strings.Repeat("0", max(0, len(like)-at-1-len(fraction)))
	}
	if fraction != "" {
		text += mark + fraction
	}
	return text
}

// word respells the name of a month or a weekday, AM or PM, and the "st" of "1st".
func (s speller) word(i int, like, before string) string {
	lower, word := strings.ToLower(like), like
	switch {
	case lower == "am" || lower == "pm":
		word = s.Format("PM")
	case before != "" && isDigit(before[0]) && slices.Contains([]string{"st", "nd", "rd", "th"}, lower):
		if word = "th"; s.Day()%10 >= 1 && s.Day()%10 <= 3 && s.Day()/10 != 1 {
			word = []string{"st", "nd", "rd"}[s.Day()%10-1]
		}
	case len(like) < 3:
	case strings.Contains(" jan feb mar apr may jun jul aug sep oct nov dec", " "+lower[:3]):
		word = s.name(i, s.Month().String())
	case strings.Contains(" mon tue wed thu fri sat sun", " "+lower[:3]):
		word = s.name(i, s.Weekday().String())
	}
	switch like {
	case lower:
		return strings.ToLower(word)
	case strings.ToUpper(like):
		return strings.ToUpper(word)
	}
	return word
}

// name cuts a name short unless an example has it in full at token i.
func (s speller) name(i int, full string) string {
	for _, tokens := range s.examples {
		if i < len(tokens) && len(tokens[i]) > 3 && !strings.EqualFold(tokens[i], "Sept") {
			return full
		}
	}
	return full[:3]
}
