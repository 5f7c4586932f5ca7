package run

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/kish-smc/kish/table"
)

// A desk is where a worker puts what its series give, until the lines before have been handed on.
type desk struct {
	*job
	slip   *slip // of the line in hand; nil if there is nothing to wait for
	text   bytes.Buffer
	writer *table.Writer // to text
	from   int           // where the line in hand starts in text

	// These are of a series that has ended, for the next.
	spare         *filter
	spareEnsemble *ensemble
}

// A slip is what one line gave.
type slip struct {
	desk     *desk
	from, to int // in the desk's text
	*notes
}

// notes are what most lines do not give.
type notes struct {
	calls []func() // of Options.Each and of Warn
	err   error
}

func (j *job) newDesk() *desk {
	d := &desk{job: j}
	if j.table != nil {
		d.writer = table.ResumeWriter(&d.text, j.Out.Format, j.runners[0].columns())
	}
	return d
}

func (s *slip) noted() *notes {
	if s.notes == nil {
		s.notes = new(notes)
	}
	return s.notes
}

func (d *desk) later(call func()) { d.slip.noted().calls = append(d.slip.noted().calls, call) }

func (d *desk) warn(kind, format string, args []any) {
	if d.slip == nil {
		d.Rows.Warn(kind, format, args...)
	} else {
		d.later(func() { d.Rows.Warn(kind, format, args...) })
	}
}

// record hands on a runner's estimate, or keeps a copy.
func (d *desk) record(r *runner, e *Estimate) error {
	if d.Each != nil && d.slip == nil {
		d.Each(*e)
	} else if d.Each != nil {
		kept := *e
		kept.Checks, kept.State = slices.Clone(e.Checks), slices.Clone(e.State)
		for k := range kept.State {
			kept.State[k].Quantiles = slices.Clone(kept.State[k].Quantiles)
		}
		d.later(func() { d.Each(kept) })
	}
	switch {
	case d.table == nil:
		return nil
	case d.slip != nil:
		return r.writeRow(d.writer, e)
	}
	if err := r.writeRow(d.table.Writer, e); err != nil || !d.input.Live() {
		return err
	}
	return d.table.Flush()
}

func (d *desk) endLine(err error) {
	if d.slip == nil {
		return
	}
	if d.writer != nil {
		_ = d.writer.Flush() // A buffer takes everything.
	}
	d.slip.desk, d.slip.from, d.slip.to = d, d.from, d.text.Len()
	if d.from = d.text.Len(); err != nil {
		d.slip.noted().err = err
	}
}

// publish hands on what the lines of a batch gave, up to the first failure. A checkpoint holds
// the series that went past it, so its table gets their rows too.
func (j *job) publish(b *batch) (failure error) {
	for _, s := range b.slips {
		if s.to > s.from {
			if err := j.table.Rows(s.desk.text.Bytes()[s.from:s.to]); err != nil {
				return err
			}
		}
		if s.notes == nil {
			continue
		}
		for _, call := range s.calls {
			call()
		}
		if failure = cmp.Or(failure, s.err); failure != nil && j.saver == nil {
			break
		}
	}
	for _, d := range b.desks {
		d.text.Reset()
		d.from = 0
	}
	if j.table != nil && j.input.Live() {
		return cmp.Or(failure, j.table.Flush())
	}
	return failure
}
