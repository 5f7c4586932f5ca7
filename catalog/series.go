package catalog

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/table"
)

// headRows is how many rows the defaults are scaled from.
const headRows = 100

// A Series is a model suited to the rows of a table.
type Series struct {
	*Model // a copy, with its defaults from the data
	Rows   *series.Reader
	// Proposal is the one that suits the model in a plain filter, if that is not the bootstrap.
	Proposal string
	Track    Track

	options   series.Options
	head      []series.Row // the first rows, as they were read
	headErr   error        // what cut the head short
	geography *geography   // nil unless the rows are in degrees
	located   bool         // so are the first two components
	knots     knots        // empty without covariates
	pastKnots bool
	resumed   bool
	reviewed  bool
}

// Read chooses the model's columns of t, which holds one series, and takes what defaults it can
// from the first rows. To go on with an earlier run, give its Track: the parameters then stay as they are.
func (m *Model) Read(t *table.Reader, o series.Options, earlier *Track) (*Series, error) {
	rows, err := series.New(t, m.Needs(), o)
	if err != nil {
		return nil, err
	}
	return m.Suit(rows, o, earlier)
}

// Suit is like [Model.Read] for one of the series of series.Split, which was given the same
// options. If it is one of many and gives no row, the error wraps series.ErrNoRow.
func (m *Model) Suit(rows *series.Reader, o series.Options, earlier *Track) (s *Series, err error) {
	s = &Series{Model: m.For(rows.Key()), Rows: rows, options: o, resumed: earlier != nil}
	if s.options.Warn = s.warn; s.resumed {
		s.Track = *earlier
	}
	n, keyed, live := headRows, rows.By() != "", rows.Table().Live()
	if keyed && (s.resumed || live && o.Returns) {
		n = 0 // The other series would wait for this one's next line.
	} else if live || m.prepare == nil && len(rows.Columns()) == 1 { // Nothing else looks further.
		n = 1
	}
	switch s.head, s.headErr = rows.Peek(n); {
	case len(s.head) > 0 || s.resumed || n == 0:
	case keyed && s.headErr == nil:
		return nil, fmt.Errorf("%w%.0w", rows.NoRows(), series.ErrNoRow)
	default:
		return nil, cmp.Or(s.headErr, rows.NoRows())
	}
	if err = cmp.Or(s.checkOwn(), s.findCovariates(), s.findPosition()); err == nil && m.prepare != nil {
		err = m.prepare(s)
	}
	if err == nil {
		err = s.Validate()
	}
	return s, err
}

// warn names the series, if it is one of many.
func (s *Series) warn(kind, format string, args ...any) {
	if by := s.Rows.By(); by != "" {
		format, args = "%s %.40s: "+format, append([]any{by, s.Rows.Key()}, args...)
	}
	s.Rows.Warn(kind, format, args...)
}

// Needs returns what the model reads from each row.
func (m *Model) Needs() series.Needs {
	timing := m.Text.Timing()
	needs := series.Needs{
		Model: m.Name, Observed: m.Observed(), Inputs: m.Text.Inputs(), Covariates: m.Text.Covariates(), Aliases: m.otherNames(),
		UsesTime: m.Text.UsesTime(), Stepped: timing.Stepped, Dated: timing.Dated, Counts: timing.Counts, Driven: timing.Driven,
	}
	if m.Text.HasPosition() {
		for k, axis := range axes {
			needs.Aliases[needs.Observed[k]] = gps.Aliases()[axis]
		}
		needs.Optional, needs.Spelling = gps.AccuracyNames(), gps.ParseDegrees
	}
	return needs
}

// otherNames lets the column of an element such as cases[3] be cases_3, cases.3 or cases3.
func (m *Model) otherNames() map[string][]string {
	aliases, plain := map[string][]string{}, strings.NewReplacer("[", "_", ",", "_", "]", "")
	for _, name := range slices.Concat(m.Observed(), m.Text.Inputs(), m.Text.Covariates()) {
		if strings.Contains(name, "[") {
			aliases[name] = []string{plain.Replace(name)}
		}
	}
	return aliases
}

// setDefault gives a value from the data to a parameter that the user has not set.
func (s *Series) setDefault(name string, value float64) {
	if p := s.parameter(name); p.From == ByDefault && !s.resumed {
		p.Value, p.From = value, FromData
	}
}

// Components is like [Model.Components], with those that [Series.Locate] adds.
func (s *Series) Components() []smc.Component {
	if !s.located {
		return s.Model.Components()
	}
	return slices.Concat(s.Model.Components(), degrees)
}

// Row returns a row as the model takes it.
func Row(r series.Row) lang.Row {
	return lang.Row{Time: r.Time, DT: r.DT, Values: r.Values, Covariates: r.Covariates, Accuracy: r.Optional}
}

// Next is like [series.Reader.Next], in the model's units.
func (s *Series) Next() (series.Row, error) {
	if s.geography != nil && !s.resumed && s.Rows.State().Rows <= unitRows {
		if s.Rows.Wait(); s.Rows.State().Rows == unitRows || s.Rows.Done() {
			if err := s.Rows.CheckSeconds(s.Rows.MedianDT()); err != nil {
				return series.Row{}, err
			}
		}
	}
	row, err := s.Rows.Next()
	if err == nil {
		s.convert(&row)
		if s.Track.Covariates.Lines = s.knots.linesFor(row.Time); s.Rows.Table().Live() && s.Rows.State().Rows == headRows {
			s.review()
		}
	}
	return row, err
}

// Following returns the row that [Series.Next] will, if there is one. A live table waits for it.
func (s *Series) Following() (lang.Row, bool) {
	rows, _ := s.Rows.Peek(1) // An error comes again when its row is taken.
	if len(rows) == 0 {
		return lang.Row{}, false
	}
	track := s.Track
	s.convert(&rows[0])
	s.Track = track
	return Row(rows[0]), true
}

// Trailing is like [series.Reader.Trailing], in the model's units.
func (s *Series) Trailing() ([]series.Row, error) {
	rows, err := s.Rows.Trailing()
	for i := range rows {
		s.convert(&rows[i])
	}
	return rows, err
}

// Future is like [series.Reader.Future], with the covariates.
func (s *Series) Future(k int) series.Row {
	row := s.Rows.Future(k)
	s.cover(&row)
	s.markUnplaced(&row)
	return row
}

func (s *Series) convert(row *series.Row) {
	s.cover(row)
	if s.geography != nil {
		s.geography.project(row)
	}
	s.markUnplaced(row)
	s.Track.spread(row)
	// Time stands still in the empty rows that a receiver logs while it starts up. Otherwise
	// the particles would scatter, and few would be left at the first fix.
	if s.Track.Waiting {
		row.DT, s.Track.Waiting = 0, !isWhole(fixOf(*row))
	}
}

// All takes every row that is left, and calls [Series.End].
func (s *Series) All() (rows []series.Row, _ error) {
	for {
		switch row, err := s.Next(); err {
		case nil:
			rows = append(rows, row)
		case series.ErrNoRow:
		case io.EOF:
			s.End()
			return rows, nil
		default:
			return nil, err
		}
	}
}

// End warns of what does not suit the model in the rows taken.
func (s *Series) End() {
	s.review()
	s.head = nil
}

// WarnOfNotes warns of what the table has left out, once it has ended.
func (s *Series) WarnOfNotes() {
	for i, note := range s.Rows.Table().Notes() {
		s.Rows.Warn(fmt.Sprint("note ", i), "%s", note)
	}
}
