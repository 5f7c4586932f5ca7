package ui

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/usage"
)

// attachFiles takes --covariates and --data.
func attachFiles(m *catalog.Model, f *ModelFlags) error {
	attach := func(role, path string) error {
		file, err := f.readFile(path)
		if err != nil {
			return err
		}
		return m.Attach(role, file)
	}
	for _, text := range f.Data {
		name, path, _ := strings.Cut(text, "=")
		if name = strings.TrimSpace(name); name == "" || path == "" {
			return usage.Errorf("--data %s: the form is NAME=FILE, for a constant that the model declares with data; the rows to filter need no flag", text)
		} else if err := attach(name, path); err != nil {
			return err
		}
	}
	if f.Covariates == "" {
		return nil
	}
	return attach(catalog.Covariates, f.Covariates)
}

func (f *ModelFlags) readFile(path string) (file catalog.File, err error) {
	const maxBytes = 256 << 20
	if file.Options, err = f.Read.Options(); err != nil {
		return file, err
	}
	in, err := os.Open(path)
	if file.Name = path; err == nil {
		defer in.Close()
		file.Content, err = io.ReadAll(io.LimitReader(in, maxBytes+1))
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return file, fmt.Errorf("cannot read %s: %w", path, failure.Err)
	} else if len(file.Content) > maxBytes {
		return file, fmt.Errorf("%s is over %d MiB, which is the limit for a table that is held whole", path, maxBytes>>20)
	}
	return file, err
}
