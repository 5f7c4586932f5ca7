package fit

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/kish-smc/kish/internal/store"
)

// The data of a saved unit is a savedUnit in gob.
var unitFormat = store.Format{Magic: "kish fit unit\n", Version: 1, Name: "a saved unit of a fit"}

// The names of its fields, at any depth, are part of the format, since gob matches by name.
type savedUnit struct {
	Settings []setting
	State    unitState
}

type setting struct{ Name, Value string }

// ErrCheckpoint means that [Plan.LoadUnit] has refused what it read: it is damaged, is no
// saved unit, or is from a newer release.
var ErrCheckpoint = errors.New("the saved unit cannot be used")

var errDamaged = fmt.Errorf("%w: %w; delete it to run the unit again", ErrCheckpoint, store.ErrDamaged)

// Save writes all that the unit has done, finished or not. Particle Gibbs and SMC² store
// states, which must be fit for smc.Filter.Save.
func (u *Unit) Save(w io.Writer) error {
	saved, settings := savedUnit{State: u.state}, u.settings()
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		saved.Settings = append(saved.Settings, setting{name, settings[name]})
	}
	if err := u.algorithm.pack(&saved.State); err != nil {
		return fmt.Errorf("saving %s: %w", u.Name(), err)
	}
	return unitFormat.Write(w, func(w io.Writer) error { return gob.NewEncoder(w).Encode(saved) })
}

// LoadUnit reads what [Unit.Save] wrote. The plan must have the same model, data and
// Problem.Filter, which is for the caller to ensure, and the same parameters and [Options],
// which is checked.
// Workers and Chains may differ, and so may Iterations except for SMC²: with more, the unit
// goes on as if it had never stopped.
func (p *Plan) LoadUnit(r io.Reader) (*Unit, error) {
	saved, err := readUnit(r)
	if err != nil {
		return nil, err
	}
	index, end := saved.State.Number, p.options.Chains
	if saved.State.Profile {
		index, end = index+end, p.Len()
	}
	if saved.State.Number < 0 || index < 0 || index >= end {
		return nil, badSettings("the saved unit is not among this fit's %d", p.Len())
	}
	u := p.NewUnit(index)
	if differences := differences(saved.Settings, u.settings()); len(differences) > 0 {
		return nil, badSettings("%s was saved with other settings: %s", u.Name(), strings.Join(differences, "; "))
	}
	u.state = saved.State
	if err := errors.Join(consistent(allOfLength(len(p.free), u.state.Draws...)), u.algorithm.unpack()); err != nil {
		return nil, fmt.Errorf("loading %s: %w", u.Name(), err)
	}
	return u, nil
}

func readUnit(r io.Reader) (saved savedUnit, err error) {
	file, err := io.ReadAll(r)
	if err != nil {
		return saved, err
	}
	data, _, err := unitFormat.Open(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return saved, fmt.Errorf("%w: %w", ErrCheckpoint, err)
	}
	err = gob.NewDecoder(data).Decode(&saved)
	return saved, consistent(err == nil)
}

// settings lists what the unit's draws depend on, apart from the model and the data.
// The names and the wording of the values are stored, and so are part of the format.
func (u *Unit) settings() map[string]string {
	o, uses := u.plan.options, func(setting string) bool { return slices.Contains(u.plan.method.uses, setting) }
	values := map[string]string{"method": o.Method.String(), "seed": fmt.Sprint(o.Seed), "rows": fmt.Sprint(u.plan.rows), "particles": fmt.Sprint(o.Particles)}
	set := func(matters bool, name string, value any) {
		if matters {
			values[name] = fmt.Sprint(value)
		}
	}
	set(u.plan.series > 1, "series", u.plan.series)
	set(uses("Warmup"), "warm-up", o.warmup())
	set(uses("Perturbation"), "perturbation", o.Perturbation)
	set(uses("Cooling"), "cooling", o.Cooling)
	set(uses("Replicates"), "replicates", o.Replicates)
	set(o.Particles == 0, "the cap on particles", o.MaxParticles)
	set(!u.plan.method.Extends, "iterations", o.Iterations)
	var names []string
	for _, p := range u.parameters {
		names = append(names, p.Name)
		// Ten digits, because a quantile's last bits vary between processors.
		text := fmt.Sprintf("started at %.10g", p.Value)
		if prior, err := p.cutPrior(); err == nil {
			text += fmt.Sprintf(" with prior quartiles %.10g, %.10g, %.10g", prior.Quantile(0.25), prior.Quantile(0.5), prior.Quantile(0.75))
		}
		if p.Fixed {
			text = fmt.Sprintf("fixed at %.10g", p.Value)
		} else if uses("Box") {
			text += fmt.Sprintf(" in (%.10g, %.10g)", p.Box.Lower, p.Box.Upper)
			values["Initial of "+p.Name] = fmt.Sprint(p.Initial)
		}
		values["parameter "+p.Name] = text
	}
	values["the list of parameters"] = strings.Join(names, ", ")
	return values
}

// differences compares the settings that both lists have. Which ones a list has follows
// from settings that are always there.
func differences(saved []setting, now map[string]string) (found []string) {
	for _, s := range saved {
		if value, both := now[s.Name]; both && value != s.Value {
			found = append(found, fmt.Sprintf("%s was %s, and is now %s", s.Name, s.Value, value))
		}
	}
	return found
}

func consistent(ok bool) error {
	if !ok {
		return errDamaged
	}
	return nil
}

func allOfLength(n int, rows ...[]float64) bool {
	return !slices.ContainsFunc(rows, func(row []float64) bool { return len(row) != n })
}
