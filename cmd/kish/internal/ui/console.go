package ui

import (
	"fmt"
	"slices"
	"sync"

	"github.com/schollz/progressbar/v3"

	"github.com/kish-smc/kish/internal/words"
)

// console keeps warnings and the progress bar from garbling each other on standard error.
type console struct {
	mu     sync.Mutex
	warned []warning
	bar    *progressbar.ProgressBar
}

type warning struct {
	kind, text string
	repeats    int
}

func (w warning) String() string {
	if w.repeats == 0 {
		return w.text
	}
	return fmt.Sprintf("%s (and %s more like it)", w.text, words.Count(w.repeats))
}

// Warn prints the first warning of each kind, and counts the rest.
func (a *App) Warn(kind, format string, args ...any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if i := slices.IndexFunc(a.warned, func(w warning) bool { return w.kind == kind }); i >= 0 {
		a.warned[i].repeats++
		return
	}
	text := fmt.Sprintf(format, args...)
	a.warned = append(a.warned, warning{kind: kind, text: text})
	if a.bar != nil {
		_ = a.bar.Clear()
	}
	fmt.Fprintln(a.Stderr, "warning:", PrintableLines(text))
}

// Warnings returns the warnings so far, for the JSON key of that name.
func (a *App) Warnings() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	texts := []string{}
	for _, w := range a.warned {
		texts = append(texts, w.String())
	}
	return texts
}

func (a *App) countRepeats() {
	for _, w := range a.warned {
		if w.repeats > 0 {
			fmt.Fprintln(a.Stderr, "warning:", PrintableLines(w.String()))
		}
	}
}
