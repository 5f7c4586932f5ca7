package run

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/kish-smc/kish/internal/memory"
	"github.com/kish-smc/kish/internal/words"
)

// A budget keeps the series of a job from taking too much memory together.
type budget struct {
	open    int // filters that outlast their turn
	checked int // how many filters at once are known to fit

	lending  sync.Mutex
	returned *sync.Cond
	lent     int64        // to smoothers' histories that last one turn
	kept     atomic.Int64 // by those that last longer
}

// checkFilters refuses so many filters at once, if they would not fit.
func (j *job) checkFilters(count int) error {
	if count <= j.checked+j.checked/8 {
		return nil
	}
	r := j.runners[0]
	built, _ := r.data.Build(r.data.Values()) // It has been built before.
	bytes := r.filterBytes(built)
	if r.Smooth != nil && r.Smooth.Lag != nil {
		width, _ := r.ownWidth(built)
		particles := r.ownParticles(built) + len(j.sample.Picks)*min(j.sample.Particles, r.ownParticles(built))
		bytes += float64(min(*r.Smooth.Lag+1, mostLines)) * float64(particles) * float64(8*width+4)
	}
	if err := memory.Check(float64(count) * bytes); err != nil {
		cure := "give a smaller -n"
		if j.sample.Picks != nil {
			cure += " or fewer --draws"
		}
		if !j.input.Live() && j.saver == nil {
			cure += ", or sort the table by " + j.panel.By() + " so that the series come one after another"
		}
		return fmt.Errorf("cannot keep %s series of %s at once: %w; %s", words.Count(count), words.Plural(r.Particles, "particle"), err, cure)
	}
	j.checked = count
	return nil
}

// borrow waits until so many more bytes are within the limit.
func (b *budget) borrow(bytes, limit int64) {
	b.lending.Lock()
	defer b.lending.Unlock()
	if b.returned == nil {
		b.returned = sync.NewCond(&b.lending)
	}
	for b.lent > 0 && b.lent+bytes > limit {
		b.returned.Wait()
	}
	b.lent += bytes
}

func (b *budget) giveBack(bytes int64) {
	b.lending.Lock()
	defer b.lending.Unlock()
	if b.lent -= bytes; bytes > 0 {
		b.returned.Broadcast()
	}
}
