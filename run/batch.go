package run

import (
	"cmp"
	"context"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kish-smc/kish/internal/parallel"
)

// A batch is a stretch of the table's lines. Each of its series takes all its lines in one turn,
// while its particles are in the cache, and the turns run in parallel.
type batch struct {
	runners    []*runner
	lines      int
	unfinished int     // series that have lines beyond it
	desks      []*desk // one for each worker
	slips      []slip  // one for each line
}

func (b *batch) add(r *runner) {
	if len(r.places) == 0 {
		b.runners = append(b.runners, r)
	}
	r.places, b.lines = append(r.places, b.lines), b.lines+1
}

func (b *batch) clear() {
	for _, r := range b.runners {
		r.places = r.places[:0]
		if r.job.isPanel() {
			r.places = nil
		}
	}
	b.runners, b.lines, b.unfinished = b.runners[:0], 0, 0
}

const (
	fewestLines = 1 << 14 // of a batch, which then spans several series even if each is long
	mostLines   = 128     // of a batch, for each series. Shorter series are done in one turn.
)

// takeRows goes through the table, a batch at a time.
func (j *job) takeRows(ctx context.Context) error {
	defer j.saver.periodically()()
	rows, stop := j.rowContext(ctx)
	defer stop()
	var b batch
	for paced := 1; ctx.Err() == nil; b.clear() {
		size := j.batchSize(paced)
		j.panel.Wait()
		ended := j.gather(&b, size)
		if b.lines == 0 {
			if ended == io.EOF {
				return nil
			} else if ended != nil {
				return ended
			}
			continue
		}
		for k := 0; k < len(b.runners) && j.Gate != 0 && !j.input.Live(); k++ {
			b.runners[k].rows.ReadPastDue() // A gate looks at the next row.
		}
		var start time.Time
		if j.saver != nil {
			start = time.Now()
		}
		j.mu.Lock()
		err := j.saver.beforeBatch(&b)
		if err == nil {
			err = j.work(rows, &b, (*runner).takeLine)
		}
		j.mu.Unlock()
		if err != nil || ended != nil && ended != io.EOF {
			return cmp.Or(err, ended)
		}
		if j.saver != nil {
			paced = j.saver.pace(b.lines, time.Since(start))
		}
	}
	return ctx.Err()
}

// batchSize returns how many lines to take at once, of which paced is what a checkpoint allows.
func (j *job) batchSize(paced int) int {
	keepsAll := j.Smooth != nil && j.Smooth.Lag == nil
	switch size := max(fewestLines, mostLines*len(j.panel.Series())); {
	case !j.isPanel(), j.forecastNeedsInputs(), j.input.Live() && (j.Gate != 0 || keepsAll): // Those read ahead as they go.
		return 1
	case keepsAll:
		return math.MaxInt // Every row is kept in any case, and a history then lasts only for its turn.
	case j.saver != nil:
		return min(size, paced)
	default:
		return size
	}
}

// gather fills the batch with lines that have arrived, and returns what ended the table, if anything.
func (j *job) gather(b *batch, size int) error {
	for b.lines == 0 || b.lines < size && j.panel.Ready() && (b.lines < fewestLines || b.unfinished > 0) {
		j.mu.Lock()
		r, err := j.nextRunner()
		j.mu.Unlock()
		if err != nil {
			return err
		}
		if r.future == nil && j.forecastNeedsInputs() && r.taken() > 0 && !r.data.Rows.WaitForMeasurement() {
			j.mu.Lock()
			r.future, err = r.data.Trailing()
			if j.mu.Unlock(); err != nil {
				return err
			}
		}
		if !r.ended && r.future == nil {
			if len(r.places) == 0 {
				b.unfinished++
			}
			b.add(r)
			if r.lines++; r.lines == r.rows.Len() {
				b.unfinished--
			}
		} else if j.input.Live() {
			return nil
		}
	}
	return nil
}

func (j *job) nextRunner() (*runner, error) {
	rows, err := j.panel.Next()
	if err != nil {
		return nil, err
	}
	return j.runnerOf(rows)
}

// endsEarly tells whether a series is finished at its last line, and not at the table's.
func (j *job) endsEarly() bool { return j.isPanel() && j.saver == nil && !j.input.Live() }

// checkMemory refuses a batch that would leave too many filters open.
func (j *job) checkMemory(b *batch) error {
	if !j.isPanel() {
		return nil
	}
	passing := 0
	for _, r := range b.runners {
		switch ends := j.endsEarly() && r.lines == r.rows.Len(); {
		case r.filter == nil && ends:
			r.passing = true
			passing++
		case r.filter == nil:
			j.open++
		case ends:
			defer func() { j.open-- }()
		}
	}
	return j.checkFilters(j.open + min(passing, j.Workers))
}

// work does a task once for each line of a batch, and hands on the results in the lines' order.
// A failure ends only its own series' turn, so what comes out does not depend on the workers.
func (j *job) work(ctx context.Context, b *batch, task func(*runner, context.Context) error) error {
	if err := j.checkMemory(b); err != nil || b.lines == 0 {
		return err
	}
	lanes := min(j.Workers, len(b.runners))
	for len(b.desks) < lanes {
		b.desks = append(b.desks, j.newDesk())
	}
	if len(b.runners) == 1 {
		return b.runners[0].takeTurn(ctx, b.desks[0], nil, j.Workers, task, j.showProgress)
	}
	b.slips = append(b.slips[:0], make([]slip, b.lines)...)
	var done atomic.Int64
	var showing sync.Mutex
	from, to := j.shown, j.panel.Progress()
	progress := func() {
		if n := done.Add(1); n%64 == 0 && showing.TryLock() {
			j.Progress("filtering", from+(to-from)*float64(n)/float64(b.lines))
			showing.Unlock()
		}
	}
	parallel.Each(len(b.runners), lanes, func(lane, i int) {
		_ = b.runners[i].takeTurn(ctx, b.desks[lane], b.slips, j.Workers/lanes, task, progress) // Its slip has the error.
	})
	j.shown = to
	return j.publish(b)
}

func (j *job) showProgress() {
	if j.isPanel() {
		j.shown = j.panel.Progress()
		j.Progress("filtering", j.shown)
	} else if !j.runners[0].ended {
		j.Progress("filtering", j.runners[0].rows.Progress()/float64(j.Replicates))
	}
}

// takeTurn does the task for each of the runner's lines. Without slips, it hands on results at once.
func (r *runner) takeTurn(ctx context.Context, d *desk, slips []slip, workers int, task func(*runner, context.Context) error, progress func()) (err error) {
	r.desk, r.Workers = d, workers
	defer func() {
		if r.desk = nil; err != nil && r.smoother != nil {
			r.job.giveBack(r.smoother.borrowed)
			r.smoother.borrowed = 0
		}
	}()
	for _, place := range r.places {
		if d.slip = nil; slips != nil {
			d.slip = &slips[place]
		}
		if err = cmp.Or(ctx.Err(), r.begin()); err == nil && !r.ended {
			r.filter.SetWorkers(workers)
			err = task(r, ctx)
		}
		if d.endLine(err); err != nil {
			return err
		}
		progress()
	}
	return nil
}
