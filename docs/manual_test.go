// Package docs_test holds the product to its manual: it runs the commands of every page,
// compiles the code and the models, and follows the links.
//
// A fenced block must have one of these after its opening fence:
//
//	sh          command lines, run in order in a folder of the page's own, which holds
//	            data/ and testdata/files; testdata/bin has the programs
//	sh fails    the same, but each must fail
//	text        lines that the sh block before it prints, where … stands for any text
//	go          declarations, statements or a whole file; see testdata/context.txtar
//	kish        a model
//	kish FILE   the same, which is also saved for the commands that follow
//	r           R, which is not run
//
// Slow commands are cut short, unless the build tag is long. To compare two programs, run
//
//	go test -tags long -timeout 1h ./docs -run Commands -kish PROGRAM -keep FOLDER
//
// for each, with absolute paths, and then diff -r.
package docs_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type page struct {
	path   string
	prose  string // all but the blocks
	blocks []block
}

type block struct {
	line           int // of the opening fence
	language, note string
	body           string
	shown          string // the text blocks that follow an sh block
}

var (
	anyFence   = regexp.MustCompile("^[ >]*(```|~~~)")
	knownFence = regexp.MustCompile("^```(sh|sh fails|text|go|kish|kish \\w+\\.kish|r)\n$")
)

func parse(path, text string) (page, error) {
	p := page{path: path}
	var open *block
	number, previous := 0, "\n"
	for line := range strings.Lines(text + "\n") {
		number++
		switch {
		case open != nil && line != "```\n":
			open.body += line
		case open != nil && open.language == "text":
			last := len(p.blocks) - 1
			if last < 0 || p.blocks[last].language != "sh" {
				return p, fmt.Errorf("%s:%d: no sh block prints this text", path, open.line)
			}
			p.blocks[last].shown += open.body
			open = nil
		case open != nil:
			p.blocks, open = append(p.blocks, *open), nil
		case knownFence.MatchString(line):
			open = &block{line: number}
			open.language, open.note, _ = strings.Cut(strings.Trim(line, "`\n"), " ")
		case anyFence.MatchString(line), previous == "\n" && (strings.HasPrefix(line, "    ") || line[0] == '\t'):
			return p, fmt.Errorf("%s:%d: this block cannot be tested; manual_test.go lists the kinds", path, number)
		default:
			p.prose += line
		}
		previous = line
	}
	if open != nil {
		return p, fmt.Errorf("%s:%d: this block has no end", path, open.line)
	}
	return p, nil
}

// name is the path from docs, or else from the root.
func (p page) name() string {
	return strings.TrimPrefix(strings.TrimPrefix(filepath.ToSlash(p.path), "../"), "docs/")
}

// manual returns every page of the repository. The walk also tells go test's cache that the
// result depends on every source file, which it cannot learn from the programs that we start.
func manual(t *testing.T) (pages []page) {
	t.Helper()
	require.NoError(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == "..":
		case entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "testdata" || entry.Name() == "dist"):
			return fs.SkipDir
		case filepath.Ext(path) == ".md":
			var p page
			p, err = parse(path, read(t, path))
			pages = append(pages, p)
		}
		return err
	}))
	require.NotEmpty(t, pages)
	return pages
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestNoBlockEscapes(t *testing.T) {
	for _, text := range []string{
		"```\nkish demo\n```", "```bash\nkish demo\n```", "~~~sh\nkish demo\n~~~", "- Run\n  ```sh\n  kish demo\n  ```",
		"Run\n\n    kish demo", "```sh\nkish demo", "```text\nkish demo\n```", "```go\n```\n```text\n1\n```",
	} {
		_, err := parse("page.md", text)
		assert.Error(t, err, text)
	}
}
