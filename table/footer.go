package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// A summary is what the label of a row says that it may hold.
type summary int

const (
	noSummary summary = iota
	statistic         // "Max" could be a name, so it counts only beside another label
	average
	total
)

var summaries = func() map[string]summary {
	kinds := map[string]summary{}
	for kind, labels := range map[summary]string{
		total:     "total,totals,grand total,overall total,sum,summe,gesamt,insgesamt,gesamtergebnis,total général,totale,totaal,suma,合计,合計",
		average:   "average,averages,avg,mean,grand average,weighted average,weighted mean,mittelwert,durchschnitt,moyenne,promedio",
		statistic: "median,mode,min,max,minimum,maximum,range,count,n,sd,se,std,stdev,stddev,std dev,st dev,standard deviation,variance,overall,all",
	} {
		for label := range strings.SplitSeq(labels, ",") {
			kinds[Fold(label)] = kind
		}
	}
	return kinds
}()

// summaryOf also returns the label in one spelling. It allows for "Total:" and "Total (all sites)".
func summaryOf(label []byte) (string, summary) {
	var buffer [24]byte
	folded := buffer[:0]
	for _, c := range label {
		if c == '(' || c == ':' {
			break
		} else if len(folded) == len(buffer) || isDigit(c) {
			return "", noSummary
		} else if c-'A' < 26 {
			folded = append(folded, c|0x20)
		} else if c != ' ' && c != '.' && c != '_' && c != '-' {
			folded = append(folded, c)
		}
	}
	if kind := summaries[string(folded)]; kind != noSummary {
		return string(folded), kind
	}
	return "", noSummary
}

// footer is what a Reader knows of the rows that sum up others.
type footer struct {
	labels    map[string]int // how many rows of data each such label has had
	totalLine int            // of the first row labelled as a total that was taken for data
	previous  []byte         // the label of the row before
	from, to  int            // the lines left out at the end
	subtotals []int          // the first line left out above that, and how many were
}

// sumsUp tells whether the current row is a subtotal, or the first of the totals and averages
// that end the table. It then passes over those.
func (r *Reader) sumsUp(label []byte) bool {
	f := &r.footer
	if r.isSubtotal(label) {
		if f.subtotals == nil {
			f.subtotals = []int{r.line, 0}
		}
		f.subtotals[1]++
		return true
	}
	f.previous = append(f.previous[:0], label...)
	name, kind := summaryOf(label)
	if kind == noSummary {
		return false
	}
	if f.labels[name] == 0 && r.rows > 0 && r.endsInSummaries(kind) {
		return true
	}
	if f.labels == nil {
		f.labels = map[string]int{}
	}
	if f.labels[name]++; kind == total && name != "sum" && f.totalLine == 0 && r.malformed == nil && !r.options.Version1 {
		f.totalLine = r.line
	}
	return false
}

// isSubtotal knows "North Total", which spreadsheets put below the rows of North.
func (r *Reader) isSubtotal(label []byte) bool {
	n := len(label) - len("total")
	if n <= 0 || !bytes.EqualFold(label[n:], []byte("total")) || r.options.Version1 {
		return false
	}
	before := bytes.TrimRight(label[:n], " -")
	return bytes.EqualFold(before, []byte("sub")) || len(before) > 0 && bytes.Equal(before, r.footer.previous)
}

// endsInSummaries reads on, and puts the lines back unless only summaries and notes are left.
func (r *Reader) endsInSummaries(strongest summary) bool {
	const mostLines, fewRows = 100, 5 // In so short a table, Average may be a grade.
	for k, cell := range r.cells {
		r.cells[k] = bytes.Clone(cell) // Reading on overwrites the line.
	}
	var below []record
	for labelled, last := 1, r.line; len(below) < mostLines; {
		rec, ok := r.nextRecord()
		if !ok {
			if r.options.Version1 && (strongest != total || last > r.line) {
				break
			}
			if strongest == total || r.rows >= fewRows && (strongest == average || labelled > 1) {
				r.footer.from, r.footer.to = r.line, last
				return true
			}
			break
		}
		below = append(below, rec.clone())
		if isEmptyRow(rec.text) || isComment(trim(rec.text)) {
			continue
		}
		cells, _ := r.layout.cells(nil, rec.text)
		name, kind := summaryOf(firstFilled(cells))
		if kind == noSummary && countValues(cells) > 0 || r.footer.labels[name] > 0 {
			break
		}
		if last = rec.line; kind != noSummary {
			strongest, labelled = max(strongest, kind), labelled+1
		} else if filled(cells) > 1 {
			break
		}
	}
	r.pending = slices.Concat(below, r.pending)
	return false
}

// strayTotal is the error for a lone total among the data. Several are a group of that name.
func (r *Reader) strayTotal() error {
	rows := 0
	for name, n := range r.footer.labels {
		if summaries[name] == total {
			rows += n
		}
	}
	if r.footer.totalLine == 0 || rows > 1 || r.rows == 1 {
		return nil
	}
	return doubt{fmt.Errorf("%s, line %d is labelled as a total, but data follows it; remove the line if it adds up other rows, or else relabel it",
		r.name, r.footer.totalLine)}
}

func (f footer) notes(name string) (notes []string) {
	if f.subtotals != nil {
		notes = append(notes, fmt.Sprintf("%s, line %d: left out the subtotals, %d in all", name, f.subtotals[0], f.subtotals[1]))
	}
	if f.to > f.from {
		return append(notes, fmt.Sprintf("%s, lines %d to %d: left out the totals rows", name, f.from, f.to))
	} else if f.from > 0 {
		return append(notes, fmt.Sprintf("%s, line %d: left out the totals row", name, f.from))
	}
	return notes
}
