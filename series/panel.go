package series

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/table"
)

// MaxSeries is how many series a table may hold.
const MaxSeries = 100_000

const (
	headLines   = 128  // of each series, which are at hand from the start
	sampleLines = 1000 // of a lone series
)

// A Panel is the series of one table. Each has a [Reader], which gives the rows that it would
// give from a table of its own, in the table's one unit of time.
//
// Call [Panel.Next] to learn whose line comes next, and take that series' rows while they
// are [Reader.Due]. Memory then grows with the number of series and not of rows, unless
// the table is neither live nor a file, or is reversed. A Reader can also run ahead of the
// others, whose lines then wait in memory.
//
// Between calls of Panel.Next, different Readers may take their due rows on different
// goroutines. Unless the table is live they may also Peek at their first 100.
type Panel struct {
	*source
	all       []*Reader
	byCell    map[string]*Reader // by each spelling of a key
	latest    *Reader            // whose line was read last, or nil
	order     []*Reader          // whose lines have been read, and not yet announced
	unordered bool               // nobody wants that
	counted   bool               // every series knows its total
	left      int                // lines of the table that are still to come, if so
}

// Split chooses the columns of t, and finds its series by [Options.By]. Without that, the
// panel has one series, whose key is empty. A file in which some series is long is read twice.
func Split(t *table.Reader, needs Needs, o Options) (*Panel, error) {
	s, err := newSource(t, needs, o)
	if err != nil {
		return nil, err
	}
	p := &Panel{source: s, byCell: map[string]*Reader{}}
	lookAhead := headLines + 1
	if p.key < 0 {
		p.open("")
		lookAhead = sampleLines
	}
	if t.Live() && !o.Reverse {
		return p, nil
	}
	for p.pull() && (o.Reverse || p.latest == nil || p.latest.read < lookAhead) {
	}
	if p.ended == nil {
		p.ended = p.verdict()
	}
	if p.ended == nil && p.key >= 0 {
		if err := p.scout(); err != nil {
			return nil, err
		}
	}
	if isDoubt(p.ended) || o.Reverse && p.ended != io.EOF || p.key >= 0 && p.ended != nil && p.ended != io.EOF {
		return nil, p.ended
	}
	if o.Reverse {
		slices.Reverse(p.order)
		for _, r := range p.all {
			slices.Reverse(r.ahead)
		}
	}
	return p, nil
}

func (p *Panel) open(key string) *Reader {
	r := &Reader{Warn: p.options.Warn, source: p.source, panel: p, judged: -1}
	r.state.Key, p.byCell[key], p.all = key, r, append(p.all, r)
	return r
}

// whose returns the series of t's current row, or nil if the row is to be passed over.
func (p *Panel) whose(t *table.Reader) (*Reader, error) {
	if p.key < 0 {
		return p.all[0], nil
	}
	if r := p.byCell[string(t.Bytes(p.key))]; r != nil && len(p.keyColumns) == 1 {
		return r, nil
	}
	key, err := p.keyOf(t), t.RowErr()
	if r := p.byCell[key]; r != nil {
		return r, nil
	} else if err == nil && key == "" {
		err = t.Errorf(p.keyColumns[slices.IndexFunc(p.keyColumns, func(k int) bool { return t.Label(k) == "" })], "the cell is empty, so the row belongs to no series; fill it in")
	}
	switch {
	case err != nil && p.options.Skip:
		if t == p.table {
			p.options.Warn("no series", "left out: %v", err)
		}
		return nil, nil
	case err != nil:
		return nil, err
	case len(p.all) == MaxSeries:
		return nil, t.Errorf(p.key, "there are more series than the limit of %s; is this the column that names them?", words.Count(MaxSeries))
	}
	return p.open(key), nil
}

// pull reads one line of the table, and reports whether there was one.
func (p *Panel) pull() bool {
	if p.counted && p.left == 0 && p.ended == nil {
		p.table.Next() // It then knows what it left out; any row is newer than the count.
		p.ended = io.EOF
	}
	if !p.advance() {
		return false
	}
	p.left--
	r, err := p.whose(p.table)
	if p.latest, p.ended = r, err; r == nil {
		return err == nil
	}
	if r.met == r.read && !p.add(r) {
		return false
	}
	last := r.met + 1
	if !p.counted {
		last = r.read // Rows of empty cells may have come with it.
	}
	for ; r.met < last; r.met++ {
		if !p.unordered {
			p.order = append(p.order, r)
		}
	}
	return true
}

// put adds a line. The first ones get room in few steps, since thousands of series may need it.
func (r *Reader) put(e entry) {
	if n := len(r.ahead); n == cap(r.ahead) && n > 1 && r.read < headLines {
		r.ahead = append(make([]entry, 0, min(4*n, headLines)), r.ahead...)
	}
	r.ahead, r.read = append(r.ahead, e), r.read+1
}

// scout goes through the rest of the table for the first lines and the length of each series.
// Otherwise a short series would make all the lines after it wait, in case it had more.
func (p *Panel) scout() error {
	t, err := p.table.Reopen()
	if errors.Is(err, errors.ErrUnsupported) {
		for p.pull() {
		}
		return nil
	} else if err != nil {
		return err
	}
	defer t.Close()
	for _, r := range p.all {
		r.total = r.read
	}
	for t.Line() < p.table.Line() && t.Next() {
	}
	for p.left = 0; t.Next(); p.left++ {
		r, err := p.whose(t)
		if err != nil {
			return err
		} else if r == nil {
			continue
		}
		if r.total++; r.read < headLines {
			r.put(p.parse(t))
		}
	}
	p.counted = true
	return t.Err()
}

// Next returns the series whose line comes next in the table, or io.EOF.
func (p *Panel) Next() (*Reader, error) {
	for {
		if len(p.order) == 0 && !p.pull() {
			return nil, p.finalWord()
		} else if len(p.order) == 0 {
			continue
		}
		r := p.order[0]
		if len(p.order) == 1 {
			p.order = p.order[:0]
		} else {
			p.order = p.order[1:]
		}
		if r.due++; r.due > 0 {
			return r, nil
		}
	}
}

// Wait blocks until Next would not. It changes no [State].
func (p *Panel) Wait() {
	for len(p.order) == 0 && p.pull() {
	}
}

// Ready reports whether Next is unlikely to wait for a live table.
func (p *Panel) Ready() bool { return len(p.order) > 0 || p.ended != nil || p.table.Ready() }

// finalWord raises the doubts that a live series could not until it had ended.
func (p *Panel) finalWord() error {
	for _, r := range p.all {
		if err := r.judge(); err != nil && p.ended == io.EOF {
			return err
		}
	}
	return p.ended
}

// Series returns the series in the order of their first lines: all of them, or those that a
// live table has shown so far. The caller must not change the slice.
func (p *Panel) Series() []*Reader { return p.all }

// Find returns the series of a key, which has no lines if the table has shown none.
func (p *Panel) Find(key string) *Reader {
	if r := p.byCell[key]; r != nil {
		return r
	}
	return p.open(key)
}

// NoRows is the error for a table in which no series has given a row.
func (p *Panel) NoRows() error {
	if len(p.all) == 0 {
		return fmt.Errorf("%s has no rows that can be used", p.table.Name())
	}
	return p.all[0].NoRows()
}

// By returns the name of the column of keys, or "" if there is none.
func (p *Panel) By() string { return p.by() }

// By is [Panel.By].
func (r *Reader) By() string { return r.by() }

// Progress returns about what share of a file's lines has been announced.
func (p *Panel) Progress() float64 {
	if waiting := len(p.order); waiting > 0 {
		return p.table.Progress() * max(0, 1-float64(waiting)/float64(p.table.Line()))
	}
	return p.table.Progress()
}

// Resume is [Reader.Resume] for the saved states of all the series, in one pass. A series
// that is not in the table keeps its state, and is among [Panel.Series].
func (p *Panel) Resume(saved []State) error {
	replays, unfinished := map[*Reader]*replay{}, 0
	for _, s := range saved {
		r := p.byCell[s.Key]
		if r == nil && p.key < 0 {
			return fmt.Errorf("it holds several series, such as %.40q", s.Key)
		} else if r == nil {
			r = p.open(s.Key)
		}
		if err := r.restore(s); err != nil {
			return err
		}
		if !p.table.Growing() || !r.fill(1) && p.key >= 0 || r.isAllLater() {
			r.state.Part = mark{}
		} else if replays[r] = (&replay{want: s.Whole}); !replays[r].passOver(r) {
			unfinished++
		}
	}
	for unfinished > 0 && p.pull() {
		if r := p.latest; replays[r] != nil && !replays[r].isOver() && replays[r].passOver(r) {
			unfinished--
		}
		p.dropTaken()
	}
	for _, r := range p.all {
		if again := replays[r]; again != nil {
			if err := again.check(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// dropTaken forgets the lines at the front of the order that have been taken already.
func (p *Panel) dropTaken() {
	for len(p.order) > 0 && p.order[0].due < 0 {
		p.order[0].due++
		p.order = p.order[1:]
	}
}

// Key returns the value of [Options.By] that names the series.
func (r *Reader) Key() string { return r.state.Key }

// Name names the series for a message, as in "site A of sites.csv".
func (r *Reader) Name() string {
	if r.key < 0 {
		return r.table.Name()
	}
	return fmt.Sprintf("%s %.40s of %s", r.keyName(), r.state.Key, r.table.Name())
}

// Len returns how many lines the series has in the table, or 0 while that is not known.
func (r *Reader) Len() int {
	if r.ended == io.EOF {
		return r.read
	} else if r.panel.counted {
		return r.total
	}
	return 0
}

// AtHand reports whether all the series' lines have been read, so that it can Peek at any of
// them among goroutines.
func (r *Reader) AtHand() bool { return r.isRead() }

// Due reports whether a line that [Panel.Next] has announced is still to be taken. A line
// gives several rows if some are absent before it.
func (r *Reader) Due() bool { return r.due > 0 }

// ReadPastDue reads the line after the due ones, so that a Peek of one row beyond them is safe
// among goroutines. Since a series of a live table may have gone for good, it gives up once
// the others have had many lines, and then reports false.
func (r *Reader) ReadPastDue() bool {
	for patience := 100 + 10*len(r.panel.all); len(r.ahead) <= r.due && !r.isRead() && r.panel.pull(); patience-- {
		if patience < 0 && r.table.Live() {
			return false
		}
	}
	return true
}

// Done reports whether the series is known to have no more lines. In a file, that is so
// as soon as its last line is taken.
func (r *Reader) Done() bool { return len(r.ahead) == 0 && r.isRead() }
