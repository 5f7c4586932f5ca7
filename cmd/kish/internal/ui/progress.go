package ui

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

func isTerminal(w io.Writer) bool {
	if wrapped, ok := w.(standardOutput); ok {
		w = wrapped.Writer
	}
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Progress is a bar with the time left. It appears only on a terminal, and only once
// the work has turned out to be long.
type Progress struct {
	a     *App
	label string
	Shown bool
	start time.Time
	mark  int // 0 until the bar appears
}

const (
	progressMarks = 10_000
	progressDelay = time.Second
)

// Progress starts a bar, which is shown only on a terminal that no table is going to.
func (a *App) Progress(label string) *Progress {
	shown := isTerminal(a.Stderr) && (!a.TableOnStdout || !isTerminal(a.Stdout))
	return &Progress{a: a, label: label, Shown: shown, start: time.Now()}
}

// Show is [Progress.Set] for work that comes in named parts, each with a bar of its own.
func (p *Progress) Show(label string, fraction float64) {
	if label != p.label {
		p.Done()
		*p = *p.a.Progress(label)
	}
	p.Set(fraction)
}

// Set records the share of the work that is done.
func (p *Progress) Set(fraction float64) {
	if !p.Shown {
		return
	}
	p.a.mu.Lock()
	defer p.a.mu.Unlock()
	mark := min(int(fraction*progressMarks), progressMarks-1)
	if mark <= p.mark || time.Since(p.start) < progressDelay {
		return
	}
	if p.mark == 0 {
		p.a.bar = progressbar.NewOptions(progressMarks,
			progressbar.OptionSetWriter(p.a.Stderr),
			progressbar.OptionSetDescription(p.label),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetPredictTime(true),
			progressbar.OptionClearOnFinish())
	}
	if p.mark = mark; p.a.bar != nil {
		_ = p.a.bar.Set(mark)
	}
}

// Done removes the bar. It may be called more than once.
func (p *Progress) Done() {
	p.a.mu.Lock()
	defer p.a.mu.Unlock()
	if p.mark > 0 && p.a.bar != nil {
		_ = p.a.bar.Finish()
		p.a.bar = nil
	}
}
