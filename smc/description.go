package smc

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/smc/internal/state"
)

// A description is what two filters must share for one to go on from the other. It leaves
// out options that are off, so that a new option does not shut out old checkpoints.
type description map[string]string

func (f *Filter[S, Y]) description(m *binding[S, Y]) (description, error) {
	fingerprint, err := state.Fingerprint[S]()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	d := description{
		"state": fingerprint, "width": strconv.Itoa(m.width), "particles": strconv.Itoa(f.particles),
		"threshold": fmt.Sprint(f.threshold), "resampler": "custom",
	}
	set := func(on bool, name string, values ...any) {
		if on {
			d[name] = fmt.Sprint(values...)
		}
	}
	scheme, builtIn := f.resampler.(resample.Scheme)
	set(builtIn, "resampler", scheme)
	set(f.blockSize != 0, "block size", f.blockSize)
	set(m.marginal != nil, "form", "marginal")
	set(f.proposal, "proposal", "on")
	set(f.lookAhead, "look-ahead", "on")
	for _, s := range f.active {
		name, settings := s.describe()
		d[name] = settings
	}
	return d, nil
}

func (d description) accept(saved description) error {
	// A struct of numbers lies in memory as a wide particle of the same numbers does.
	if flat, n := state.Flatten(saved["state"]); flat == d["state"] && saved["width"] == "1" {
		saved["state"], saved["width"] = flat, strconv.Itoa(n)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(d)), maps.Keys(saved))
	slices.Sort(names)
	for _, name := range names {
		if saved[name] != d[name] {
			return fmt.Errorf("it has %s %q, and this filter has %q", name, cmp.Or(saved[name], "unset"), cmp.Or(d[name], "unset"))
		}
	}
	return nil
}
