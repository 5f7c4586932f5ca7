package ui

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/table"
)

// ErrOutputClosed ends a command quietly: its reader, such as head, has what it wanted.
var ErrOutputClosed = errors.New("standard output is closed")

type standardOutput struct{ io.Writer }

func (s standardOutput) Write(p []byte) (int, error) {
	n, err := s.Writer.Write(p)
	switch {
	case isClosedPipe(err), errors.Is(err, io.ErrClosedPipe):
		return n, ErrOutputClosed
	case err != nil:
		return n, fmt.Errorf("cannot write standard output: %w", err)
	}
	return n, nil
}

// OutFlags say where a command's table and plot go.
type OutFlags struct{ Path, Format, Plot string }

func (f *OutFlags) Add(cmd *cobra.Command, help string) {
	cmd.Flags().StringVarP(&f.Path, "out", "o", f.Path, strings.ReplaceAll(help, "`", "")+" (a `FILE`, or - for standard output)")
	ChoiceVar(cmd, &f.Format, "format", "", []string{"csv", "jsonl"}, "the format of --out, if not by its extension")
}

var plotExtensions = []string{"png", "svg", "pdf"}

func (f *OutFlags) AddPlot(cmd *cobra.Command, help string) { PlotVar(cmd, &f.Plot, "plot", help) }

// PlotVar adds a flag that names a picture. Its default is what path holds.
func PlotVar(cmd *cobra.Command, path *string, name, help string) {
	cmd.Flags().StringVar(path, name, *path, strings.ReplaceAll(help, "`", "")+" (a .png, .svg or .pdf `FILE`)")
	_ = cmd.MarkFlagFilename(name, plotExtensions...) // The flag exists.
}

func CheckPlotName(flag, path string) error {
	if path != "" && !slices.Contains(plotExtensions, FileExtension(path)) {
		return Usagef("--%s %s: the name must end in .png, .svg or .pdf", flag, path)
	}
	return nil
}

func FileExtension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

func (f OutFlags) TableFormat() table.Format {
	if f.Format == "jsonl" || f.Format == "" && slices.Contains([]string{"jsonl", "ndjson"}, FileExtension(f.Path)) {
		return table.JSONLines
	}
	return table.CSV
}

// Check finds, before the work, what would keep the outputs from being written.
func (f OutFlags) Check(inputs ...string) error {
	if err := CheckPlotName("plot", f.Plot); err != nil {
		return err
	}
	if slices.Contains([]string{"gz", "xlsx", "xls", "parquet"}, FileExtension(f.Path)) {
		return Usagef("--out %s: tables are written as plain CSV or JSON Lines; end the name in .csv or .jsonl", f.Path)
	}
	if FileExtension(f.Path) == "json" && f.Format == "" {
		return Usagef("--out %s: end the name in .jsonl for the table as JSON Lines, or in .csv; for the summary as JSON, give --json > %[1]s", f.Path)
	}
	return CheckOutputs(inputs, f.Path, f.Plot)
}

// CheckOutputs refuses an output that is an input, is another output, or cannot be
// written. Empty paths are passed over.
func CheckOutputs(inputs []string, outputs ...string) error {
	if slices.Contains(outputs, Stdio) {
		if i := slices.IndexFunc(inputs, func(path string) bool { return isSameFile(path, Stdio) }); i >= 0 {
			return Usagef("%s is an input, so standard output cannot go to it; choose another name", inputs[i])
		}
	}
	outputs = slices.DeleteFunc(slices.Clone(outputs), func(path string) bool { return path == "" || path == Stdio })
	for i, output := range outputs {
		same := func(path string) bool { return isSameFile(path, output) }
		if slices.ContainsFunc(inputs, same) {
			return Usagef("%s is an input, so it cannot also be an output; choose another name", output)
		}
		if slices.ContainsFunc(outputs[:i], same) {
			return Usagef("%s is given for two outputs; choose another name for one", output)
		}
	}
	for _, output := range outputs {
		if err := store.Check(output); err != nil {
			return err
		}
	}
	return nil
}

// isSameFile sees through links, relative paths, "< file" and ">> file". The output need not exist.
func isSameFile(path, output string) bool {
	info, err := os.Stat(path)
	if path == Stdio {
		info, err = os.Stdin.Stat()
	}
	outputInfo, outputErr := os.Stat(output)
	if output == Stdio {
		outputInfo, outputErr = os.Stdout.Stat()
	}
	if outputErr == nil {
		return err == nil && outputInfo.Mode().IsRegular() && os.SameFile(info, outputInfo)
	}
	folder, err := os.Stat(filepath.Dir(path))
	outputFolder, outputErr := os.Stat(filepath.Dir(output))
	return err == nil && outputErr == nil && os.SameFile(folder, outputFolder) && filepath.Base(path) == filepath.Base(output)
}

// TableFile is an output table, which replaces the old file only on Commit.
type TableFile struct {
	*table.Writer
	File replacement // nil for standard output
}

// replacement is the part of store.File that ends it.
type replacement interface {
	Commit() error
	Discard()
}

func (a *App) CreateTable(f OutFlags, names []string) (*TableFile, error) {
	if f.Path == Stdio {
		a.TableOnStdout = true
		return &TableFile{Writer: table.NewWriter(a.Stdout, f.TableFormat(), names)}, nil
	}
	file, err := store.Create(f.Path)
	if err != nil {
		return nil, err
	}
	return &TableFile{table.NewWriter(file, f.TableFormat(), names), file}, nil
}

// Commit finishes the table.
func (t *TableFile) Commit() error {
	err := t.Flush()
	switch {
	case isClosedPipe(err):
		return ErrOutputClosed
	case err != nil || t.File == nil:
		return err
	}
	return t.File.Commit()
}

// Discard drops a table that was not committed.
func (t *TableFile) Discard() {
	if t.File != nil {
		t.File.Discard()
	}
}
