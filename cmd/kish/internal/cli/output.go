package cli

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

// errOutputClosed ends a command quietly: its reader, such as head, has what it wanted.
var errOutputClosed = errors.New("standard output is closed")

type standardOutput struct{ io.Writer }

func (s standardOutput) Write(p []byte) (int, error) {
	n, err := s.Writer.Write(p)
	switch {
	case isClosedPipe(err), errors.Is(err, io.ErrClosedPipe):
		return n, errOutputClosed
	case err != nil:
		return n, fmt.Errorf("cannot write standard output: %w", err)
	}
	return n, nil
}

// outFlags say where a command's table and plot go.
type outFlags struct{ path, format, plot string }

func (f *outFlags) add(cmd *cobra.Command, help string) {
	cmd.Flags().StringVarP(&f.path, "out", "o", f.path, strings.ReplaceAll(help, "`", "")+" (a `FILE`, or - for standard output)")
	choiceVar(cmd, &f.format, "format", "", []string{"csv", "jsonl"}, "the format of --out, if not by its extension")
}

var plotExtensions = []string{"png", "svg", "pdf"}

func (f *outFlags) addPlot(cmd *cobra.Command, help string) { plotVar(cmd, &f.plot, "plot", help) }

// plotVar adds a flag that names a picture. Its default is what path holds.
func plotVar(cmd *cobra.Command, path *string, name, help string) {
	cmd.Flags().StringVar(path, name, *path, strings.ReplaceAll(help, "`", "")+" (a .png, .svg or .pdf `FILE`)")
	_ = cmd.MarkFlagFilename(name, plotExtensions...) // The flag exists.
}

func checkPlotName(flag, path string) error {
	if path != "" && !slices.Contains(plotExtensions, fileExtension(path)) {
		return usagef("--%s %s: the name must end in .png, .svg or .pdf", flag, path)
	}
	return nil
}

func fileExtension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

func (f outFlags) tableFormat() table.Format {
	if f.format == "jsonl" || f.format == "" && slices.Contains([]string{"jsonl", "ndjson"}, fileExtension(f.path)) {
		return table.JSONLines
	}
	return table.CSV
}

// check finds, before the work, what would keep the outputs from being written.
func (f outFlags) check(inputs ...string) error {
	if err := checkPlotName("plot", f.plot); err != nil {
		return err
	}
	if slices.Contains([]string{"gz", "xlsx", "xls", "parquet"}, fileExtension(f.path)) {
		return usagef("--out %s: tables are written as plain CSV or JSON Lines; end the name in .csv or .jsonl", f.path)
	}
	if fileExtension(f.path) == "json" && f.format == "" {
		return usagef("--out %s: end the name in .jsonl for the table as JSON Lines, or in .csv; for the summary as JSON, give --json > %[1]s", f.path)
	}
	return checkOutputs(inputs, f.path, f.plot)
}

// checkOutputs refuses an output that is an input, is another output, or cannot be
// written. Empty paths are passed over.
func checkOutputs(inputs []string, outputs ...string) error {
	if slices.Contains(outputs, stdio) {
		if i := slices.IndexFunc(inputs, func(path string) bool { return isSameFile(path, stdio) }); i >= 0 {
			return usagef("%s is an input, so standard output cannot go to it; choose another name", inputs[i])
		}
	}
	outputs = slices.DeleteFunc(slices.Clone(outputs), func(path string) bool { return path == "" || path == stdio })
	for i, output := range outputs {
		same := func(path string) bool { return isSameFile(path, output) }
		if slices.ContainsFunc(inputs, same) {
			return usagef("%s is an input, so it cannot also be an output; choose another name", output)
		}
		if slices.ContainsFunc(outputs[:i], same) {
			return usagef("%s is given for two outputs; choose another name for one", output)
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
	if path == stdio {
		info, err = os.Stdin.Stat()
	}
	outputInfo, outputErr := os.Stat(output)
	if output == stdio {
		outputInfo, outputErr = os.Stdout.Stat()
	}
	if outputErr == nil {
		return err == nil && outputInfo.Mode().IsRegular() && os.SameFile(info, outputInfo)
	}
	folder, err := os.Stat(filepath.Dir(path))
	outputFolder, outputErr := os.Stat(filepath.Dir(output))
	return err == nil && outputErr == nil && os.SameFile(folder, outputFolder) && filepath.Base(path) == filepath.Base(output)
}

// tableFile is an output table, which replaces the old file only on Commit.
type tableFile struct {
	*table.Writer
	file replacement // nil for standard output
}

// replacement is the part of store.File that ends it.
type replacement interface {
	Commit() error
	Discard()
}

func (a *app) createTable(f outFlags, names []string) (*tableFile, error) {
	if f.path == stdio {
		a.tableOnStdout = true
		return &tableFile{Writer: table.NewWriter(standardOutput{a.stdout}, f.tableFormat(), names)}, nil
	}
	file, err := store.Create(f.path)
	if err != nil {
		return nil, err
	}
	return &tableFile{table.NewWriter(file, f.tableFormat(), names), file}, nil
}

// Commit finishes the table.
func (t *tableFile) Commit() error {
	err := t.Flush()
	switch {
	case isClosedPipe(err):
		return errOutputClosed
	case err != nil || t.file == nil:
		return err
	}
	return t.file.Commit()
}

// Discard drops a table that was not committed.
func (t *tableFile) Discard() {
	if t.file != nil {
		t.file.Discard()
	}
}
