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

// A saver keeps a run's checkpoint. A nil saver does nothing.
type saver struct {
	*runner
	lock *flock.Flock

	old        *header // nil for a new run
	file       *os.File
	saved      io.Reader // the filter
	savedLines int
	err        error // of a periodic save
}

// openSaver reads any checkpoint, and returns the model with the defaults that it was started with.
func (r *runner) openSaver(m *catalog.Model) (_ *catalog.Model, _ *catalog.Track, err error) {
	s := &saver{runner: r, lock: flock.New(r.Checkpoint + ".lock")}
	// Where files cannot be locked, the run goes ahead without.
	if locked, err := s.lock.TryLock(); err == nil && !locked {
		return nil, nil, fmt.Errorf("%s is in use by another kish; wait for it to end", r.Checkpoint)
	}
	r.saver = s
	if store.Sweep(r.Checkpoint); s.ownsTable() {
		store.Sweep(r.Out.Path)
	}
	if s.file, err = os.Open(r.Checkpoint); errors.Is(err, fs.ErrNotExist) {
		return m, nil, nil
	} else if err != nil {
		return nil, nil, s.refuse(errors.Unwrap(err))
	}
	if s.old, s.saved, err = readCheckpoint(s.file); err != nil {
		return nil, nil, s.refuse(err)
	}
	if name := identity(m); s.old.Model != name {
		return nil, nil, s.refuse(fmt.Errorf("it is of another model, %s, not %s", s.old.Model, name))
	}
	m = m.Clone()
	for i := range m.Parameters {
		p := &m.Parameters[i]
		saved := s.old.Params[p.Name]
		if saved.From == catalog.FromData && p.From == catalog.ByDefault {
			p.Value, p.From = saved.Value, saved.From
		}
		if p.Value != saved.Value {
			return nil, nil, s.refuse(fmt.Errorf("it has other parameters, and needs -p %s=%v", p.Name, saved.Value))
		}
	}
	r.Proposal, r.Rows.Version1 = cmp.Or(r.Proposal, s.old.Settings["--proposal"]), s.old.Settings[readingKey] == ""
	return m, &s.old.Track, nil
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
	rows := s.data.Rows
	settings := map[string]string{
		"--particles": fmt.Sprint(s.Particles), "--resampler": s.Resampler, "--threshold": fmt.Sprint(*s.Threshold),
		"--seed": fmt.Sprint(s.Seed), "--proposal": s.Proposal, "--returns": fmt.Sprint(s.Rows.Returns),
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
	read := rows.Table().Options()
	for flag, value := range map[string]string{
		"--time-format": strings.ToLower(s.Rows.TimeFormat), "--interval": s.Rows.Interval, "--sheet": read.Sheet,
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

// resume restores the run, if there is a checkpoint, and opens its table.
func (s *saver) resume() (err error) {
	if s.old == nil {
		return s.createTable()
	}
	if err := s.restore(); err != nil {
		return s.refuse(err)
	}
	if s.ownsTable() {
		if s.table, err = output.Continue(output.Destination(s.Out), s.columns(), s.old.Table, s.taken()); s.table != nil || err != nil {
			return err
		}
		s.Rows.Warn("table", "%s is a new table, without the %s that %s had taken", s.Out.Path, words.Plural(s.taken(), "row"), s.Checkpoint)
	}
	return s.createTable()
}

func (s *saver) restore() error {
	old, settings := s.old, s.settings()
	flags := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(settings)), maps.Keys(old.Settings))))
	for _, flag := range append([]string{"--resampler", "--threshold"}, flags...) { // Those two change the proposal.
		if was, now := old.Settings[flag], settings[flag]; was != now && !answersADoubt(flag, was, now) {
			return fmt.Errorf("it was made with %s %s, and this run has %s", flag, cmp.Or(was, "unset"), cmp.Or(now, "it unset"))
		}
	}
	if err := s.filter.Restore(s.saved); err != nil {
		return err
	}
	s.file.Close() // Windows cannot replace a file that is open.
	s.result.ESS, s.result.Errors.Sums, s.result.Checks, s.result.Resumed = old.ESS, old.Errors.Sums, old.Checks, old.ESS.Steps
	s.result.Verdict, s.impossible, s.savedLines = old.Verdict, old.Impossible, old.Series.Lines
	return s.data.Rows.Resume(old.Series)
}

// save writes the checkpoint, after the rows of the table that it vouches for.
func (s *saver) save() error {
	if s == nil || s.torn || s.taken() == 0 || s.data.Rows.State().Lines == s.savedLines {
		return nil
	}
	h := header{
		Model: identity(s.data.Model), Params: map[string]savedParam{}, Settings: s.settings(), Series: *s.data.Rows.State(),
		Track: s.data.Track, ESS: s.result.ESS, Errors: s.result.Errors, Checks: s.result.Checks, Verdict: s.result.Verdict, Impossible: s.impossible,
	}
	for _, p := range s.data.Parameters {
		h.Params[p.Name] = savedParam{p.Value, p.From}
	}
	if s.old != nil {
		h.Table = s.old.Table
	}
	if s.ownsTable() {
		if err := s.table.Commit(); err != nil {
			return err
		}
		h.Table = s.table.Mark(s.taken())
	} else if s.table != nil {
		if err := s.table.Flush(); err != nil && !store.IsClosedPipe(err) {
			return err
		}
	}
	if err := store.Write(s.Checkpoint, func(w io.Writer) error { return writeCheckpoint(w, h, s.filter) }); err != nil {
		return err
	}
	s.savedLines = h.Series.Lines
	return nil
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
				s.err = s.save()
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
