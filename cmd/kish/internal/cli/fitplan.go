package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/memory"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/table"
)

// fitOfFlags returns the fit that a command line asks for.
func fitOfFlags(ctx context.Context, a *ui.App, modelArg, dataArg string, f *fitFlags) (*fitRun, error) {
	m, err := loadModel(modelArg)
	if err != nil {
		return nil, err
	}
	j, err := newJob(a, m, &f.model)
	if err != nil {
		return nil, err
	}
	name, content, err := readWhole(ctx, a, dataArg)
	if err != nil {
		return nil, err
	}
	rows, err := j.allOf(ctx, name, content)
	if err != nil {
		return nil, err
	}
	r := &fitRun{a: a, job: j, folder: rundir.Folder(f.dir)}
	r.spec.Settings, r.spec.Inputs = settingsOf(j), map[string][]byte{dataInput: content}
	if m.source != nil {
		r.spec.Inputs[modelInput] = m.source
	}
	if r.spec.Settings.Parameters, err = f.parameters(j); err != nil {
		return nil, err
	}
	if err := r.makePlan(rows, f.options); errors.Is(err, fit.ErrSettings) || errors.Is(err, smc.ErrUnsupported) {
		return nil, ui.Usage(err)
	} else if err != nil {
		return nil, err
	}
	r.spec.Settings.setOptions(r.plan.Options())
	return r, nil
}

// fitOfSpec returns the fit that fitOfFlags once made.
func fitOfSpec(ctx context.Context, a *ui.App, spec rundir.Run[fitSettings], workers int) (*fitRun, error) {
	s := spec.Settings
	m, err := storedModel(s.Model, spec.Inputs[modelInput])
	if err != nil {
		return nil, err
	}
	j, err := newJob(a, m, s.modelFlags())
	if err != nil {
		return nil, err
	}
	j.flags.workers, j.flags.paramsFile = workers, s.ParamsFile
	for i, p := range m.params {
		stored, ok := s.Parameters[p.Name]
		if !ok {
			return nil, fmt.Errorf("its settings lack the parameter %s", p.Name)
		}
		j.values[i], j.origin[i] = stored.Value, stored.From
	}
	rows, err := j.allOf(ctx, s.Data, spec.Inputs[dataInput])
	if err != nil {
		return nil, err
	}
	r := &fitRun{a: a, job: j, spec: spec}
	return r, r.makePlan(rows, s.options())
}

func storedModel(name string, source []byte) (*model, error) {
	if source != nil {
		compiled, err := lang.Compile(name, string(source))
		if err != nil {
			return nil, err
		}
		return textModel(name, compiled), nil
	}
	if !slices.Contains(builtInNames(), name) {
		return nil, fmt.Errorf("this kish has no model %q", name)
	}
	return loadModel(name)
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

// allOf is like open and then all, for a file's contents.
func (j *job) allOf(ctx context.Context, name string, content []byte) ([]series.Row, error) {
	o, err := j.flags.read.Options()
	if err != nil {
		return nil, err
	}
	o.Context = ctx
	t, err := table.FromBytes(content, name, o)
	if err != nil {
		return nil, err
	}
	if err := j.attach(t); err != nil {
		return nil, err
	}
	return j.all()
}

func (ad *adapter[S, Y]) plan(j *job, parameters []fit.Parameter, rows []series.Row, o fit.Options) (*fit.Plan, error) {
	return fit.NewPlan(fit.Problem[S, Y]{
		Parameters: parameters, Build: ad.build, Data: ad.rows(rows), Filter: j.options(),
		RowName: func(step int) string { return j.data.Where(rows[step]) },
	}, o)
}

func (r *fitRun) makePlan(rows []series.Row, o fit.Options) error {
	j := r.job
	if _, err := j.inspect(); err != nil {
		return err
	}
	parameters, err := r.spec.Settings.libraryParameters(j.model)
	if err != nil {
		return err
	}
	o.Workers = j.flags.workers
	o.Progress = func(u *fit.Unit) { r.watchers[u.Index()](u) }
	if r.plan, err = j.model.plan(j, parameters, rows, o); err != nil {
		return err
	}
	r.watchers = make([]func(*fit.Unit), r.plan.Len())
	if err := memory.Check(r.plan.Memory()); err != nil {
		return fmt.Errorf("cannot run this fit: %w; ask for fewer particles, iterations or chains", err)
	}
	return nil
}
