// Package smooth estimates past states from later data too.
//
// A filter's estimate of a row uses the rows up to it; a smoother's also uses those after.
// [Run] filters a whole series and draws paths through it. [History] does the same a row
// at a time. [FixedLag] looks a fixed number of rows back, in memory that does not grow,
// and so serves a stream.
//
// Each drives a filter that the caller makes, so every filter option applies. Rows count
// from 0, at the first one given to the smoother.
package smooth

import (
	"context"
	"errors"
	"fmt"

	"github.com/kish-smc/kish/smc"
)

// A Method is a way of drawing paths.
type Method int

const (
	// Auto is Backward if the model allows it, and otherwise Ancestral.
	Auto Method = iota
	// Backward is backward simulation. It needs a model with [smc.Densities].
	Backward
	// Ancestral follows each particle's line of parents. It serves any model, but the
	// lines merge, so that few distinct states are left at the early rows.
	Ancestral
	// Exact is the Kalman smoother. An exact filter gets it, whichever method is asked for.
	Exact
)

func (m Method) String() string {
	if m < Auto || m > Exact {
		return fmt.Sprintf("Method(%d)", int(m))
	}
	return [...]string{"auto", "backward", "ancestral", "exact"}[m]
}

// Options are the settings of a smoother. [FixedLag] reads only MaxBytes and Seed.
type Options struct {
	Method Method
	// Paths is how many paths to draw. The default is the number of particles.
	Paths int
	// Moves is the number of Metropolis steps for each path and row of backward
	// simulation. The default adapts, from 1 to 32, so that about half the paths move.
	Moves int
	// Seed keys the draws of paths. The filter has a seed of its own.
	Seed uint64
	// Workers defaults to all cores. It never changes a result.
	Workers int
	// MaxBytes limits the memory of the stored rows. The default is [DefaultMaxBytes].
	MaxBytes int64
	// Progress, if not nil, is called after each row of the backward pass.
	Progress func(done, total int)
}

func (o Options) validate() error {
	switch {
	case o.Method < Auto || o.Method > Ancestral:
		return fmt.Errorf("smooth: unknown %v", o.Method)
	case o.Paths < 0 || o.Paths > smc.MaxParticles:
		return fmt.Errorf("smooth: Paths is %d; it must be from 0 (the default) to %d", o.Paths, smc.MaxParticles)
	case o.Moves < 0 || o.Workers < 0 || o.MaxBytes < 0:
		return errors.New("smooth: Moves, Workers and MaxBytes must not be negative")
	}
	return nil
}

// Run filters data with f and draws paths from the distribution of all the states given
// all the rows. Afterwards f holds the log-likelihood. If that would take more memory than
// the limit, Run returns a [*MemoryError] before any work.
func Run[S, Y any](ctx context.Context, f *smc.Filter[S, Y], data []Y, o Options) (*Paths[S], error) {
	h, err := NewHistory(f, o)
	if err != nil {
		return nil, err
	}
	if err := o.allow(h.Bytes(len(data))); err != nil {
		return nil, err
	}
	for _, y := range data {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if _, err := h.Step(y); err != nil {
			return nil, err
		}
	}
	return h.Paths(ctx)
}
