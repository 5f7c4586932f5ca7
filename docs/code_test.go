package docs_test

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/models/lang"
)

func TestModelsCompile(t *testing.T) {
	for _, p := range manual(t) {
		for _, b := range p.blocks {
			if b.language == "kish" {
				_, err := lang.Compile("model.kish", b.body)
				assert.NoError(t, err, "%s:%d", p.path, b.line)
			}
		}
	}
}

// foreign lists the packages that a block may use without an import, besides our public ones.
var foreign = strings.Fields(`bufio bytes context encoding/csv encoding/json errors fmt io log maps math math/rand/v2 os slices
	strconv strings sync sync/atomic testing time gonum.org/v1/gonum/mat gonum.org/v1/gonum/stat
	gonum.org/v1/gonum/stat/distuv github.com/stretchr/testify/require`)

// libraries returns the import path of each package name, and an importer of their compiled forms.
func libraries(t *testing.T, files *token.FileSet) (map[string]string, types.Importer) {
	list := func(args ...string) []string {
		command := exec.Command("go", append([]string{"list"}, args...)...)
		command.Dir, command.Stderr = "..", os.Stderr
		output, err := command.Output()
		require.NoError(t, err)
		return strings.Split(strings.TrimSpace(string(output)), "\n")
	}
	public := slices.DeleteFunc(list("-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./..."),
		func(path string) bool { return strings.Contains(path, "/internal/") })
	paths, compiled := map[string]string{}, map[string]string{}
	for _, imported := range slices.Concat(foreign, public) {
		paths[path.Base(strings.TrimSuffix(imported, "/v2"))] = imported
	}
	for _, line := range list(slices.Concat([]string{"-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}"}, foreign, public)...) {
		imported, file, _ := strings.Cut(line, " ")
		compiled[imported] = file
	}
	return paths, importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
}

var (
	unused    = regexp.MustCompile(`declared and not used|imported (as \w+ )?and not used`)
	wholeFile = regexp.MustCompile(`(?m)^package \w+$`)
)

// TestGoCompiles makes a package of each page, so that a block sees what the others declare.
// Statements become a function that may return an error, and need not use their variables.
func TestGoCompiles(t *testing.T) {
	files := token.NewFileSet()
	paths, compiled := libraries(t, files)
	contexts := map[string]string{}
	for _, file := range txtar.Parse([]byte(read(t, "testdata/context.txtar"))).Files {
		contexts[file.Name] = string(file.Data)
	}
	check := func(fragments bool, parsed ...*ast.File) {
		config := types.Config{Importer: compiled, Error: func(err error) {
			if !fragments || !unused.MatchString(err.Error()) {
				t.Error(err)
			}
		}}
		_, _ = config.Check("page", files, parsed, nil) // Error has had them all.
	}
	fragment := func(place, code string) *ast.File {
		head := "package page\n"
		for name, path := range paths {
			if strings.Contains(code, name+".") {
				head += fmt.Sprintf("import %q\n", path)
			}
		}
		code = "\n//line " + place + "\n" + code
		file, err := parser.ParseFile(files, "", head+code, 0)
		if err != nil {
			file, err = parser.ParseFile(files, "", head+"func _() error {"+code+"return nil }", 0)
		}
		require.NoError(t, err)
		return file
	}
	for _, p := range manual(t) {
		parsed := []*ast.File{fragment("the context of "+p.name()+":1", contexts[p.name()])}
		for _, b := range p.blocks {
			switch place := fmt.Sprint(p.path, ":", b.line+1); {
			case b.language != "go":
			case wholeFile.MatchString(b.body):
				file, err := parser.ParseFile(files, "", "//line "+place+"\n"+b.body, 0)
				require.NoError(t, err)
				check(false, file)
			default:
				parsed = append(parsed, fragment(place, b.body))
			}
		}
		check(true, parsed...)
	}
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

// The pages that teach by example quote programs whose answers are tested.
func TestCodeIsQuotedFromTestedPrograms(t *testing.T) {
	var sources string
	for _, pattern := range []string{"../examples/*/*.go", "../models/*.go", "../*/example_test.go"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range paths {
			sources += squeezed(read(t, path))
		}
	}
	for _, p := range manual(t) {
		for _, b := range p.blocks {
			if b.language == "go" && slices.Contains([]string{"README.md", "tutorial.md", "writing-a-model.md", "performance.md"}, p.name()) {
				assert.True(t, strings.Contains(sources, squeezed(b.body)), "%s:%d has code that no program has", p.path, b.line)
			}
		}
	}
}
