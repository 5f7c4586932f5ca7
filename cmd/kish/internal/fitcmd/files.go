package fitcmd

import (
	"maps"
	"slices"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
)

// keepFiles adds copies of the model's covariates and constants to a run.
func keepFiles(spec *rundir.Run[fitSettings], m *catalog.Model) {
	spec.Settings.Files = map[string]string{}
	for role, file := range m.Files() {
		name := constantInput + role
		if role == catalog.Covariates {
			name = covariatesInput
		}
		spec.Inputs[name], spec.Settings.Files[name] = file.Content, file.Name
	}
}

// restoreFiles undoes keepFiles, once the model has the sizes that it had then.
func restoreFiles(m *catalog.Model, spec rundir.Run[fitSettings], f *ui.ModelFlags) error {
	sizes := map[string]float64{}
	for k, p := range m.Parameters {
		if stored, ok := spec.Settings.Parameters[p.Name]; ok && m.Text.SetsSize(k) {
			sizes[p.Name] = stored.Value
		}
	}
	o, err := f.Read.Options()
	if err == nil {
		err = m.SetAll(sizes, catalog.Given)
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Settings.Files)) {
		role, isConstant := strings.CutPrefix(name, constantInput)
		if !isConstant {
			role = catalog.Covariates
		}
		if err == nil {
			err = m.Attach(role, catalog.File{Name: spec.Settings.Files[name], Content: spec.Inputs[name], Options: o})
		}
	}
	return err
}
