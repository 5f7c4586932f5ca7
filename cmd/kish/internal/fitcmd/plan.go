package fitcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/memory"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/table"
)

// fitOfFlags returns the fit that a command line asks for.
func fitOfFlags(ctx context.Context, a *ui.App, modelArg, dataArg string, f *fitFlags) (*fitRun, error) {
	m, err := a.LoadModel(modelArg, &f.model)
	if err != nil {
		return nil, err
	}
	name, content, err := readWhole(ctx, a, dataArg)
	if err != nil {
		return nil, err
	}
	r := &fitRun{a: a, flags: &f.model, folder: rundir.Folder(f.dir)}
	// Left to choose, a fit that is under way keeps the reading, filter and defaults that it began with.
	var begun fitSettings
	if stored, err := rundir.Read[fitSettings](r.folder); f.dir != "" && err == nil {
		if begun = stored.Settings; begun.Reading == 0 {
			f.model.Rows.Version1, f.model.Read.Version1 = true, true
		}
		if cmp.Or(f.model.Proposal, run.Auto) == run.Auto {
			f.model.Proposal = begun.Proposal
		}
	}
	problem, err := r.read(ctx, m, name, content)
	if err != nil {
		return nil, err
	}
	begun.restoreDefaults(r.data.Model, problem)
	r.spec.Settings, r.spec.Inputs = settingsOf(r.data, r.flags), map[string][]byte{dataInput: content}
	if !m.BuiltIn {
		r.spec.Inputs[modelInput] = []byte(m.Text.Source())
	}
	keepFiles(&r.spec, m)
	if r.spec.Settings.Parameters, err = f.parameters(r.data.Model); err != nil {
		return nil, err
	}
	r.spec.Settings.keepOwn(problem)
	if err := r.makePlan(problem, f.options); errors.Is(err, fit.ErrSettings) || errors.Is(err, smc.ErrUnsupported) {
		return nil, usage.Mark(err)
	} else if err != nil {
		return nil, err
	}
	r.spec.Settings.setOptions(r.plan.Options())
	return r, nil
}

// fitOfSpec returns the fit that fitOfFlags once made.
func fitOfSpec(ctx context.Context, a *ui.App, spec rundir.Run[fitSettings], workers int) (*fitRun, error) {
	s := spec.Settings
	r := &fitRun{a: a, flags: s.modelFlags(workers), spec: spec}
	m, err := storedModel(s.Model, spec.Inputs[modelInput])
	if err != nil {
		return nil, err
	} else if err := restoreFiles(m, spec, r.flags); err != nil {
		return nil, err
	} else if err := a.SuitRows(m, r.flags); err != nil {
		return nil, err
	}
	for i, p := range m.Parameters {
		stored, ok := s.Parameters[p.Name]
		if !ok {
			return nil, fmt.Errorf("its settings lack the parameter %s", p.Name)
		} else if stored.From != catalog.FromData { // so that the rows are read as they were at first
			m.Parameters[i].Value, m.Parameters[i].From = stored.Value, stored.From
		}
	}
	problem, err := r.read(ctx, m, s.Data, spec.Inputs[dataInput])
	if err != nil {
		return nil, err
	}
	return r, r.makePlan(problem, s.options())
}

func storedModel(name string, source []byte) (*catalog.Model, error) {
	if source != nil {
		text, err := lang.Compile(name, string(source))
		if err != nil {
			return nil, err
		}
		return catalog.New(name, text), nil
	}
	if !slices.Contains(catalog.Names(), name) {
		return nil, fmt.Errorf("this kish has no model %q", name)
	}
	return catalog.Load(name)
}

// readWhole reads DATA once, so that a run folder keeps the very bytes that were fitted.
func readWhole(ctx context.Context, a *ui.App, path string) (name string, content []byte, err error) {
	const maxBytes = 256 << 20
	name, open := path, func() (io.Reader, error) { return os.Open(path) }
	if path == ui.Stdio {
		name, open = "standard input", func() (io.Reader, error) { return a.Stdin, nil }
	}
	content, err = io.ReadAll(io.LimitReader(ui.Interruptible(ctx, open), maxBytes+1))
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot read %s: %w", name, failure.Err)
	} else if len(content) > maxBytes {
		err = fmt.Errorf("%s is over %d MiB, which is more than a fit can go through thousands of times; fit a part of it", name, maxBytes>>20)
	}
	return name, content, err
}

type problem = fit.Problem[float64, lang.Row]

// read suits the model to a file's contents.
func (r *fitRun) read(ctx context.Context, m *catalog.Model, name string, content []byte) (p problem, _ error) {
	t, rows, err := r.open(ctx, name, content)
	if err != nil {
		return p, err
	}
	defer t.Close()
	r.model, r.warned = m, map[string]bool{}
	rows.Warn = func(kind, format string, args ...any) {
		r.warned[kind] = true
		r.flags.Rows.Warn(kind, format, args...)
	}
	if r.panel, err = m.ReadAll(t, rows); err != nil {
		return p, err
	}
	r.data = r.panel.Typical
	return run.Problem(r.panel, r.flags.Settings)
}

// open returns a file's contents as a table, and how to read its rows.
func (r *fitRun) open(ctx context.Context, name string, content []byte) (*table.Reader, series.Options, error) {
	rows := r.flags.Rows
	if rows.Version1 {
		rows.Interval = series.None // Its draws so far are of the rows as they stand.
	}
	o, err := r.flags.Read.Options()
	if err != nil {
		return nil, rows, err
	}
	o.Context = ctx
	t, err := table.FromBytes(content, name, o)
	return t, rows, err
}

func (r *fitRun) makePlan(p problem, o fit.Options) (err error) {
	if p.Parameters, err = r.spec.Settings.libraryParameters(p.Parameters); err != nil {
		return err
	}
	for i, s := range p.Series {
		p.Series[i].Own = r.spec.Settings.Groups[s.Name]
	}
	o.Workers = r.flags.Workers
	o.Progress = func(u *fit.Unit) { r.watchers[u.Index()](u) }
	if r.plan, err = fit.NewPlan(p, o); err != nil {
		return err
	}
	r.watchers = make([]func(*fit.Unit), r.plan.Len())
	if err := memory.Check(r.plan.Memory()); err != nil {
		return fmt.Errorf("cannot run this fit: %w; ask for fewer particles, iterations or chains", err)
	}
	return nil
}
