package run

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/output"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

// A saver keeps a job's checkpoint. A nil saver does nothing.
type saver struct {
	*job
	lock *flock.Flock

	old        *header // the first; nil for a new run
	file       *os.File
	records    records
	savedLines int
	tableSaved bool      // by the latest save
	savedAhead time.Time // of a long gap
	err        error     // of a periodic save
}

// openSaver reads the start of any checkpoint, which says how the table is to be read.
func (j *job) openSaver() (err error) {
	s := &saver{job: j, lock: flock.New(j.Checkpoint + ".lock")}
	// Where files cannot be locked, the run goes ahead without.
	if locked, err := s.lock.TryLock(); err == nil && !locked {
		return fmt.Errorf("%s is in use by another kish; wait for it to end", j.Checkpoint)
	}
	j.saver = s
	if s.file, err = os.Open(j.Checkpoint); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return s.refuse(errors.Unwrap(err))
	}
	if s.records, err = openCheckpoint(s.file); err == nil {
		s.old, err = s.records.header()
	}
	if err != nil {
		return s.refuse(err)
	}
	if name := identity(j.model); s.old.Model != name {
		return s.refuse(fmt.Errorf("it is of another model, %s, not %s", s.old.Model, name))
	}
	if by := s.old.Settings["--by"]; by != "" && (j.Rows.By == "" || j.Rows.By == series.None) {
		return s.refuse(fmt.Errorf("it was made with --by %s, and this run has it unset", by))
	}
	j.Proposal, j.Rows.Version1 = cmp.Or(j.Proposal, s.old.Settings["--proposal"]), s.old.Settings[readingKey] == ""
	return s.keepSample()
}

// keepSample has the run average over the draws that the checkpoint does.
func (s *saver) keepSample() error {
	switch old := s.old.Draws; {
	case old.Picks == nil && s.sample.Picks != nil && s.Draws == 0:
		s.Rows.Warn("draws", "%s was begun without draws of the parameters, so the bands leave out their uncertainty; start a new checkpoint to take it in", s.Checkpoint)
	case old.Picks != nil && s.sample.Digest != old.Digest && s.Draws != NoDraws:
		return s.refuse(errors.New("it averages over draws of the parameters that this run lacks, and needs the same --params and -p"))
	case len(old.Picks) != len(s.sample.Picks) && s.Draws != 0:
		return s.refuse(fmt.Errorf("it was made with --draws %d, and this run has %d", len(old.Picks), len(s.sample.Picks)))
	case slices.ContainsFunc(old.Picks, func(i int) bool { return i < 0 || i >= len(s.model.Draws()[0]) }):
		return s.refuse(store.ErrDamaged)
	}
	s.sample = s.old.Draws
	return nil
}

// withDefaults returns the model with the defaults that a series was started with.
func withDefaults(m *catalog.Model, h *header) (*catalog.Model, error) {
	m = m.Clone()
	for i := range m.Parameters {
		p := &m.Parameters[i]
		saved := h.Params[p.Name]
		if saved.From.IsDefault() && p.From == catalog.ByDefault {
			p.Value, p.From = saved.Value, saved.From
		}
		if p.Value != saved.Value {
			return nil, fmt.Errorf("it has other parameters, and needs -p %s=%v", p.Name, saved.Value)
		}
	}
	return m, nil
}

func (s *saver) ownsTable() bool { return s.Out.Path != "" && !store.IsPipe(s.Out.Path) }

func (s *saver) refuse(cause error) error {
	return fmt.Errorf("cannot go on from %s: %w; the file is left alone, so remove it or name another to start again", s.Checkpoint, cause)
}

// identity knows a text model by its text, wherever the file is.
func identity(m *catalog.Model) string {
	if m.BuiltIn {
		return m.Name
	}
	return fmt.Sprintf("text %.8x", sha256.Sum256([]byte(m.Text.Source())))
}

func (s *saver) close() {
	if s == nil {
		return
	}
	if s.file.Close(); s.lock.Locked() {
		// Unix removes the name while it is still locked; Windows can only once it is not.
		err := os.Remove(s.lock.Path())
		if _ = s.lock.Unlock(); err != nil {
			os.Remove(s.lock.Path())
		}
	}
}

// settings returns, by flag, what a later run must share.
func (s *saver) settings() map[string]string {
	first := s.runners[0]
	rows := first.data.Rows
	settings := map[string]string{
		"--particles": fmt.Sprint(first.Particles), "--resampler": first.Resampler, "--threshold": fmt.Sprint(*first.Threshold),
		"--seed": fmt.Sprint(s.Seed), "--proposal": first.Proposal, "--returns": fmt.Sprint(s.Rows.Returns),
		"--time": series.None, "--time-unit": rows.Unit(), "--column": table.Fold(strings.Join(rows.Columns(), ",")),
	}
	if rows.HasTime() {
		settings["--time"] = table.Fold(rows.TimeName())
	}
	if s.Gate != 0 {
		settings["--gate"] = fmt.Sprint(s.Gate)
	}
	if !s.Rows.Version1 {
		settings[readingKey] = "2"
	}
	for name, sum := range s.model.DataSums() {
		settings["--data "+name] = sum
	}
	read := rows.Table().Options()
	for flag, value := range map[string]string{
		"--time-format": strings.ToLower(s.Rows.TimeFormat), "--interval": s.Rows.Interval, "--sheet": read.Sheet, "--by": table.Fold(s.panel.By()),
		"--missing": strings.Join(slices.Compact(slices.Sorted(slices.Values(read.Missing))), "\t"),
	} {
		if value != "" {
			settings[flag] = value
		}
	}
	return settings
}

// readingKey is the setting that holds the version of the rules by which the table is read.
const readingKey = "reading"

// answersADoubt tells whether a setting only settles what a new row has raised. The checksum of
// the earlier rows shows that it changes none of them.
func answersADoubt(flag, was, now string) bool {
	isKept := func(code string) bool { return code == "" || slices.Contains(strings.Split(now, "\t"), code) }
	return was == "" && (flag == "--interval" || flag == "--sheet" || flag == "--time-format" && now == "number") ||
		flag == "--missing" && !slices.ContainsFunc(strings.Split(was, "\t"), func(code string) bool { return !isKept(code) })
}

// resume restores every series, and opens the table.
func (s *saver) resume() (err error) {
	var states []series.State
	for h := s.old; ; {
		if err := s.resumeSeries(h); err != nil {
			return err
		}
		if states = append(states, h.Series); len(states) > s.old.More {
			break
		}
		if h, err = s.records.header(); err != nil {
			return s.refuse(err)
		}
	}
	s.file.Close() // Windows cannot replace a file that is open.
	if err := s.panel.Resume(states); err != nil {
		return s.refuse(err)
	}
	if s.savedLines = s.lines(); !s.ownsTable() {
		return s.createTable()
	}
	if s.table, err = output.Continue(output.Destination(s.Out), s.runners[0].columns(), s.old.Table, s.taken()); s.table != nil || err != nil {
		return err
	}
	s.Rows.Warn("table", "%s is a new table, without the %s that %s had taken", s.Out.Path, words.Plural(s.taken(), "row"), s.Checkpoint)
	if err := s.createTable(); err != nil {
		return err
	}
	// The checkpoint learns of the table before that has rows, or a kill could leave a stranger.
	s.savedLines = -1
	return s.save()
}

func (s *saver) resumeSeries(h *header) error {
	m, err := withDefaults(s.model.For(h.Series.Key), h)
	if err != nil {
		return s.refuse(err)
	}
	rows := s.panel.Find(h.Series.Key)
	if s.bySeries[rows] != nil || !s.isPanel() && h.Series.Key != "" {
		return s.refuse(store.ErrDamaged)
	}
	r := s.newRunner(rows)
	if err := r.suit(m, &h.Track); err != nil {
		return err
	}
	if s.runners = append(s.runners, r); h == s.old {
		if err := s.checkSettings(); err != nil {
			return s.refuse(err)
		}
		if s.open = h.More + 1; s.isPanel() {
			err = s.checkFilters(s.open)
		}
	}
	if err != nil {
		return err
	} else if err := r.begin(); err != nil {
		return err
	} else if err := r.restore(h, s.records); err != nil {
		return s.refuse(err)
	}
	return nil
}

func (s *saver) checkSettings() error {
	old, settings := s.old, s.settings()
	flags := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(settings)), maps.Keys(old.Settings))))
	for _, flag := range append([]string{"--by", "--resampler", "--threshold"}, flags...) { // The last two change the proposal.
		if was, now := old.Settings[flag], settings[flag]; was != now && !answersADoubt(flag, was, now) {
			return fmt.Errorf("it was made with %s %s, and this run has %s", flag, cmp.Or(was, "unset"), cmp.Or(now, "it unset"))
		}
	}
	return nil
}

// lines counts those that all the series have taken.
func (s *saver) lines() (n int) {
	for _, r := range s.runners {
		n += r.data.Rows.State().Lines
	}
	return n
}

// save writes the checkpoint, after the rows of the table that it vouches for.
func (s *saver) save() error {
	if s == nil || s.taken() == 0 || s.isTorn() || s.lines() == s.savedLines {
		return nil
	}
	h := header{Model: identity(s.model), Settings: s.settings(), Draws: s.sample}
	if s.old != nil {
		h.Table = s.old.Table
	}
	if s.tableSaved = false; s.ownsTable() {
		if err := s.table.Commit(); err != nil {
			return err
		}
		h.Table = s.table.Mark(s.taken())
	} else if s.table != nil {
		if err := s.table.Flush(); err != nil && !store.IsClosedPipe(err) {
			return err
		}
	}
	s.tableSaved = true
	begun := slices.DeleteFunc(slices.Clone(s.runners), func(r *runner) bool { return r.data.Rows.State().Lines == 0 })
	if err := store.Write(s.Checkpoint, func(w io.Writer) error { return writeCheckpoint(w, h, begun) }); err != nil {
		return err
	}
	s.savedLines = s.lines()
	return nil
}

// beforeBatch returns the failure of a periodic save. It saves a stream ahead of a long gap, since
// an interrupt may break off that row, and the rows before it cannot be read again.
func (s *saver) beforeBatch(b *batch) error {
	const long = 30 // times the gap before
	if s == nil {
		return nil
	} else if s.err != nil || !s.input.Live() || !s.model.Text.UsesTime() {
		return s.err
	}
	for _, r := range b.runners {
		if r.latest.Row.DT == 0 {
			continue
		}
		rows, _ := r.data.Rows.Peek(len(r.places)) // An error comes again when its row is taken.
		if slices.ContainsFunc(rows, func(row series.Row) bool { return row.DT > long*r.latest.Row.DT }) && time.Since(s.savedAhead) > grace {
			s.savedAhead = time.Now()
			return s.save()
		}
	}
	return nil
}

// pace returns how many lines to take next, so that neither a save nor an interrupt waits long.
func (s *saver) pace(lines int, took time.Duration) int {
	wanted := min(cmp.Or(s.CheckpointEvery, grace), grace/4)
	return 1 + int(float64(lines)*min(float64(wanted)/float64(took+1), 2))
}

// periodically saves on a goroutine of its own, so that a stream that has gone quiet is
// saved too. It returns the function that stops it.
func (s *saver) periodically() (stop func()) {
	const (
		usual       = time.Second
		workPerSave = 20 // By default, saving takes at most 5% of the time.
	)
	if s == nil {
		return func() {}
	}
	done := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		for wait := cmp.Or(s.CheckpointEvery, usual); ; {
			select {
			case <-done:
				return
			case <-time.After(wait):
			}
			s.mu.Lock()
			start := time.Now()
			if s.err == nil {
				// A checkpoint that another program has open can wait for the next time. A table cannot.
				if s.err = s.save(); errors.Is(s.err, store.ErrInUse) && s.tableSaved {
					s.err = nil
				}
			}
			s.mu.Unlock()
			wait = cmp.Or(s.CheckpointEvery, max(usual, workPerSave*time.Since(start)))
		}
	})
	return func() {
		close(done)
		wg.Wait()
	}
}
