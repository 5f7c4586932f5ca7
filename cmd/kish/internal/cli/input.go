package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kish-smc/kish/table"
)

// stdio is the path that stands for standard input or output.
const stdio = "-"

// readFlags settle what a table leaves in doubt.
type readFlags struct {
	separator, decimal, dateOrder, header string

	live, growing bool // set by the command: see table.Options
}

func (f *readFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.separator, "separator", "", "the `MARK` between cells, where in doubt: comma, semicolon, tab, space or one character")
	flags.StringVar(&f.decimal, "decimal", "", "the decimal `MARK`, where in doubt: point or comma")
	choiceVar(cmd, &f.dateOrder, "date-order", "", []string{"dmy", "mdy"}, "how to read 03/04/2020")
	flags.StringVar(&f.header, "header", "", "the `LINE` of the column names, where in doubt, or none")
}

func (f readFlags) options() (table.Options, error) {
	o := table.Options{
		Separator: map[string]byte{"comma": ',', "semicolon": ';', "tab": '\t', `\t`: '\t', "space": ' '}[f.separator],
		Decimal:   map[string]byte{"point": '.', ".": '.', "comma": ',', ",": ','}[f.decimal],
		DateOrder: map[string]table.DateOrder{"dmy": table.DayFirst, "mdy": table.MonthFirst}[f.dateOrder],
		Live:      f.live,
		Growing:   f.growing,
	}
	if len(f.separator) == 1 && f.separator != "{" {
		o.Separator = f.separator[0]
	}
	switch line, _ := strconv.Atoi(f.header); {
	case f.separator != "" && o.Separator == 0:
		return o, unknown("separator", f.separator, []string{"comma", "semicolon", "tab", "space"})
	case f.decimal != "" && o.Decimal == 0:
		return o, unknown("decimal mark", f.decimal, []string{"point", "comma"})
	case f.header == "none":
		o.Header = table.NoHeader
	case line > 0:
		o.Header = line
	case f.header != "":
		return o, usagef("--header takes a line number from 1, or none; got %q", f.header)
	}
	return o, nil
}

// isPipe tells whether rows may still be on their way: standard input, a named pipe or a device.
func isPipe(path string) bool {
	info, err := os.Stat(path)
	return path == stdio || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// openTable opens DATA. Reading stops when ctx ends, even while it waits on a pipe.
func (a *app) openTable(ctx context.Context, path string, f readFlags) (*table.Reader, error) {
	o, err := f.options()
	if err != nil {
		return nil, err
	}
	o.Context = ctx
	switch {
	case path == stdio:
		return table.NewReader(interruptible(ctx, func() (io.Reader, error) { return a.stdin, nil }), "standard input", o)
	case isPipe(path):
		return table.NewReader(interruptible(ctx, func() (io.Reader, error) { return os.Open(path) }), path, o)
	}
	return table.Open(path, o)
}

// interruptible opens and reads its input on a goroutine of its own, since neither can
// be cancelled on a pipe.
func interruptible(ctx context.Context, open func() (io.Reader, error)) io.Reader {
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

// warnOfNotes reports what a table that has ended left out.
func (a *app) warnOfNotes(r *table.Reader) {
	for i, note := range r.Notes() {
		a.warn(fmt.Sprint("note ", r.Name(), i), "%s", note)
	}
}

// decodeText drops a byte-order mark and decodes UTF-16, which PowerShell's > writes.
func decodeText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
