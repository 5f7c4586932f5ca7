package ui

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/internal/output"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/table"
)

type standardOutput struct{ io.Writer }

func (s standardOutput) Write(p []byte) (int, error) {
	n, err := s.Writer.Write(p)
	if err != nil {
		return n, fmt.Errorf("cannot write standard output: %w", err)
	}
	return n, nil
}

// OutFlags say where a command's table and plot go.
type OutFlags struct{ Path, Format, Plot string }

// Add adds --out and --format to a command.
func (f *OutFlags) Add(cmd *cobra.Command, help string) {
	cmd.Flags().StringVarP(&f.Path, "out", "o", f.Path, strings.ReplaceAll(help, "`", "")+" (a `FILE`, or - for standard output)")
	ChoiceVar(cmd, &f.Format, "format", "", []string{"csv", "jsonl"}, "the format of --out, if not by its extension")
}

var plotExtensions = []string{"png", "svg", "pdf"}

// AddPlot adds --plot to a command.
func (f *OutFlags) AddPlot(cmd *cobra.Command, help string) { PlotVar(cmd, &f.Plot, "plot", help) }

// PlotVar adds a flag that names a picture. Its default is what path holds.
func PlotVar(cmd *cobra.Command, path *string, name, help string) {
	cmd.Flags().StringVar(path, name, *path, strings.ReplaceAll(help, "`", "")+" (a .png, .svg or .pdf `FILE`)")
	_ = cmd.MarkFlagFilename(name, plotExtensions...) // The flag exists.
}

// CheckPlotName refuses a name whose extension is not that of a picture.
func CheckPlotName(flag, path string) error {
	if path != "" && !slices.Contains(plotExtensions, FileExtension(path)) {
		return usage.Errorf("--%s %s: the name must end in .png, .svg or .pdf", flag, path)
	}
	return nil
}

// FileExtension returns it in lower case, without the dot.
func FileExtension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// TableFormat goes by --format, or else by the extension.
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
		return usage.Errorf("--out %s: tables are written as plain CSV or JSON Lines; end the name in .csv or .jsonl", f.Path)
	}
	if FileExtension(f.Path) == "json" && f.Format == "" {
		return usage.Errorf("--out %s: end the name in .jsonl for the table as JSON Lines, or in .csv; for the summary as JSON, give --json > %[1]s", f.Path)
	}
	return CheckOutputs(inputs, f.Path, f.Plot)
}

// CheckOutputs refuses an output that is an input, is another output, or cannot be
// written. Empty paths are passed over.
func CheckOutputs(inputs []string, outputs ...string) error {
	if slices.Contains(outputs, Stdio) {
		if i := slices.IndexFunc(inputs, func(path string) bool { return isSameFile(path, Stdio) }); i >= 0 {
			return usage.Errorf("%s is an input, so standard output cannot go to it; choose another name", inputs[i])
		}
	}
	outputs = slices.DeleteFunc(slices.Clone(outputs), func(path string) bool { return path == "" || path == Stdio })
	for i, output := range outputs {
		same := func(path string) bool { return isSameFile(path, output) }
		if slices.ContainsFunc(inputs, same) {
			return usage.Errorf("%s is an input, so it cannot also be an output; choose another name", output)
		}
		if slices.ContainsFunc(outputs[:i], same) {
			return usage.Errorf("%s is given for two outputs; choose another name for one", output)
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

// Destination returns where --out sends the table.
func (a *App) Destination(f OutFlags) output.Destination {
	if f.Path == Stdio {
		a.TableOnStdout = true
		return output.Destination{Writer: a.Stdout, Format: f.TableFormat()}
	}
	return output.Destination{Path: f.Path, Format: f.TableFormat()}
}

// CreateTable starts the table of --out.
func (a *App) CreateTable(f OutFlags, names []string) (*output.Table, error) {
	return output.Create(a.Destination(f), names)
}
