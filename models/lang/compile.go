package lang

import (
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kish-smc/kish/models/lang/internal/check"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
	"github.com/kish-smc/kish/smc/fit"
)

// Compile returns the model that text describes, at its default parameters. Messages call
// it by the given file name. A fault in the text is an [*Error].
//
// The text may be 256 KiB long, with brackets nested 100 deep and repeats 10 deep. Written
// out, it may have 500,000 operations.
func Compile(name, text string) (*Model, error) {
	source := newSource(name, text)
	file, fault := syntax.Parse(source.text)
	if fault != nil {
		return nil, source.locate(fault)
	}
	return newModel(source, file, check.Given{})
}

// Load compiles a file, which is UTF-8 unless a byte-order mark says UTF-16.
func Load(path string) (*Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	decoded := transform.NewReader(f, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, 2*syntax.MaxBytes+1)) // each newline may be two bytes
	if err != nil {
		return nil, err
	}
	return Compile(path, string(text))
}

// ParsePrior reads a continuous distribution with constant arguments, such as
// "uniform(0, 150)". The prior prints as such text. A fault in the text is an [*Error].
func ParsePrior(text string) (fit.Prior, error) {
	source := newSource("", text)
	expr, fault := syntax.ParseExpr(source.text)
	if fault != nil {
		return nil, source.locate(fault)
	}
	prior, fault := check.Prior(expr)
	if fault != nil {
		return nil, source.locate(fault)
	}
	return prior, nil
}

//go:embed examples/*.kish
var examples embed.FS

// Examples holds models to start from, each as NAME.kish: those of package catalog.
func Examples() fs.FS {
	folder, _ := fs.Sub(examples, "examples") // fails only for a malformed path
	return folder
}

// A source is a text with its line endings made uniform.
type source struct{ name, text string }

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func newSource(name, text string) source {
	return source{name, newlines.Replace(strings.ToValidUTF8(text, "\uFFFD"))}
}

// lacking explains a missing ability on one line, so that a warning can quote it.
func (s source) lacking(what string, why *syntax.Error) error {
	return fmt.Errorf("%s%s, since %s", s.locate(why).place(), what, why.Message)
}
