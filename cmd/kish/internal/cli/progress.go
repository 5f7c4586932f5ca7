package cli

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// progress is a bar with the time left. It appears only on a terminal, and only once
// the work has turned out to be long.
type progress struct {
	a     *app
	label string
	shown bool
	start time.Time
	mark  int // 0 until the bar appears
}

const (
	progressMarks = 10_000
	progressDelay = time.Second
)

func (a *app) progress(label string) *progress {
	shown := isTerminal(a.stderr) && (!a.tableOnStdout || !isTerminal(a.stdout))
	return &progress{a: a, label: label, shown: shown, start: time.Now()}
}

// set records the share of the work that is done.
func (p *progress) set(fraction float64) {
	if !p.shown {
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
			progressbar.OptionSetWriter(p.a.stderr),
			progressbar.OptionSetDescription(p.label),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetPredictTime(true),
			progressbar.OptionClearOnFinish())
	}
	if p.mark = mark; p.a.bar != nil {
		_ = p.a.bar.Set(mark)
	}
}

// done removes the bar. It may be called more than once.
func (p *progress) done() {
	p.a.mu.Lock()
	defer p.a.mu.Unlock()
	if p.mark > 0 && p.a.bar != nil {
		_ = p.a.bar.Finish()
		p.a.bar = nil
	}
}
