package ui

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/table"
	"github.com/kish-smc/kish/table/gpx"
	"github.com/kish-smc/kish/table/nmea"
	"github.com/kish-smc/kish/table/parquet"
	"github.com/kish-smc/kish/table/xlsx"
)

// Stdio is the path that stands for standard input or output.
const Stdio = "-"

// ReadFlags settle what a table leaves in doubt.
type ReadFlags struct {
	Separator, Decimal, DateOrder, Header, Quotes, Sheet string
	Missing                                              []string

	Live, Growing, Version1 bool // set by the command: see table.Options
}

// Add adds the flags to a command.
func (f *ReadFlags) Add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Separator, "separator", "", "the `MARK` between cells, where in doubt: comma, semicolon, tab, space or one character")
	flags.StringVar(&f.Decimal, "decimal", "", "the decimal `MARK`, where in doubt: point or comma")
	ChoiceVar(cmd, &f.DateOrder, "date-order", "", []string{"dmy", "mdy", "ymd"}, "how to read 03/04/2020")
	flags.StringVar(&f.Header, "header", "", "the `LINE` of the column names, where in doubt, or none")
	ChoiceVar(cmd, &f.Quotes, "quotes", "", []string{"stray", "multiline"}, "what a quote left open on its line is")
	flags.StringArrayVar(&f.Missing, "missing", nil, "a further `TEXT` for a missing value, such as -999, or none; repeatable")
	flags.StringVar(&f.Sheet, "sheet", "", "the `NAME` or position of a workbook's sheet, where in doubt")
}

// Options checks the flags, and returns them for package table.
func (f ReadFlags) Options() (table.Options, error) {
	o := table.Options{
		Separator: map[string]byte{"comma": ',', "semicolon": ';', "tab": '\t', `\t`: '\t', "space": ' '}[f.Separator],
		Decimal:   map[string]byte{"point": '.', ".": '.', "comma": ',', ",": ','}[f.Decimal],
		DateOrder: map[string]table.DateOrder{"dmy": table.DayFirst, "mdy": table.MonthFirst, "ymd": table.YearFirst}[f.DateOrder],
		Quotes:    map[string]table.Quotes{"stray": table.StrayQuotes, "multiline": table.MultilineQuotes}[f.Quotes],
		Decoders:  []table.Decoder{xlsx.Decoder{}, parquet.Decoder{}, gpx.Decoder{}, nmea.Decoder{}},
		Live:      f.Live,
		Growing:   f.Growing,
		Version1:  f.Version1,
		Missing:   f.Missing,
		Sheet:     f.Sheet,
	}
	if len(f.Separator) == 1 && f.Separator != "{" {
		o.Separator = f.Separator[0]
	}
	switch line, _ := strconv.Atoi(f.Header); {
	case f.Separator != "" && o.Separator == 0:
		return o, usage.Unknown("separator", f.Separator, []string{"comma", "semicolon", "tab", "space"})
	case f.Decimal != "" && o.Decimal == 0:
		return o, usage.Unknown("decimal mark", f.Decimal, []string{"point", "comma"})
	case f.Header == "none":
		o.Header = table.NoHeader
	case line > 0:
		o.Header = line
	case f.Header != "":
		return o, usage.Errorf("--header takes a line number from 1, or none; got %q", f.Header)
	}
	return o, nil
}

// IsPipe tells whether rows may still be on their way: standard input, a named pipe or a device.
func IsPipe(path string) bool { return path == Stdio || store.IsPipe(path) }

// OpenTable opens DATA. Reading stops when ctx ends, even while it waits on a pipe.
func (a *App) OpenTable(ctx context.Context, path string, f ReadFlags) (*table.Reader, error) {
	o, err := f.Options()
	if err != nil {
		return nil, err
	}
	o.Context = ctx
	switch {
	case path == Stdio:
		return table.NewReader(Interruptible(ctx, func() (io.Reader, error) { return a.Stdin, nil }), "standard input", o)
	case IsPipe(path):
		return table.NewReader(Interruptible(ctx, func() (io.Reader, error) { return os.Open(path) }), path, o)
	}
	return table.Open(path, o)
}

// Interruptible opens and reads its input on a goroutine of its own, since neither can
// be cancelled on a pipe.
func Interruptible(ctx context.Context, open func() (io.Reader, error)) io.Reader {
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		in, err := open()
		if err == nil {
			_, err = io.Copy(w, in)
		}
		w.CloseWithError(err)
	}()
	return r
}

// WarnOfNotes reports what a table that has ended left out.
func (a *App) WarnOfNotes(r *table.Reader) {
	for i, note := range r.Notes() {
		a.Warn(fmt.Sprint("note ", r.Name(), i), "%s", note)
	}
}

// DecodeText drops a byte-order mark and decodes UTF-16, which PowerShell's > writes.
func DecodeText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
