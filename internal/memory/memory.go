// Package memory tells whether an allocation would succeed, since Go ends the process
// when one does not.
package memory

import (
	"fmt"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
)

// Check returns an error if this process cannot have so many more bytes.
func Check(bytes float64) error {
	const (
		trivial = 16 << 20
		reserve = 128 << 20 // The Go heap grows by arenas of 64 MiB.
	)
	if bytes < trivial {
		return nil
	}
	if total := installed(); bytes > total {
		return fmt.Errorf("that needs about %s of memory, and the limit here is %s", humanize.SIWithDigits(bytes, 1, "B"), humanize.SIWithDigits(total, 1, "B"))
	}
	if bytes+reserve >= math.MaxInt || !canMap(int(bytes+reserve)) {
		return fmt.Errorf("that needs about %s of memory, which is more than this process may have", humanize.SIWithDigits(bytes, 1, "B"))
	}
	return nil
}

// installed is the machine's memory, or less if a control group (a container, a Slurm
// job) sets a limit.
func installed() float64 {
	least := math.Inf(1)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := provider(); err == nil {
			least = min(least, float64(limit))
		}
	}
	return least
}
