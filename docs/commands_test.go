package docs_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	program = flag.String("kish", "", "the kish to run, in place of this tree's; other Go programs are then left out")
	keep    = flag.String("keep", "", "a folder in which to keep what each command printed and wrote, as PAGE/NUMBER/")
	long    bool
)

func TestCommands(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil || runtime.GOOS == "windows" {
		t.Skip("the commands need bash and Unix")
	}
	kish := *program
	if kish == "" {
		bin := t.TempDir()
		install := exec.Command("go", "install", "./cmd/kish")
		install.Dir, install.Env = "..", append(os.Environ(), "GOBIN="+bin)
		output, err := install.CombinedOutput()
		require.NoError(t, err, "%s", output)
		kish = filepath.Join(bin, "kish")
	}
	kish, pages := realPath(t, kish), manual(t)

	t.Run("prose", func(t *testing.T) { checkFlagsInProse(t, kish, pages) })
	for _, p := range pages {
		if !slices.ContainsFunc(p.blocks, func(b block) bool { return b.language == "sh" }) {
			continue
		}
		t.Run(p.name(), func(t *testing.T) {
			t.Parallel()
			s := newSession(t, kish, p)
			for _, b := range p.blocks {
				switch {
				case b.language == "kish" && b.note != "":
					require.NoError(t, os.WriteFile(filepath.Join(s.folder, b.note), []byte(b.body), 0o644))
				case b.language == "sh":
					t.Run(fmt.Sprint("line", b.line), func(t *testing.T) { s.runBlock(t, b) })
				}
			}
		})
	}
}

func realPath(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	require.NoError(t, err)
	path, err = filepath.EvalSymlinks(path)
	require.NoError(t, err)
	return path
}

// A session is a reader who types the commands of one page.
type session struct {
	page        page
	folder      string
	environment []string
	paths       *strings.Replacer // to those that the manual shows
	commands    int
	files       map[string]string // the folder, as last seen
}

func newSession(t *testing.T, kish string, p page) *session {
	parent, clone := realPath(t, t.TempDir()), realPath(t, "..")
	folder := filepath.Join(parent, "work")
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata/files")))
	require.NoError(t, os.CopyFS(filepath.Join(folder, "data"), os.DirFS("../data")))
	require.NoError(t, os.Symlink(clone, filepath.Join(parent, "kish")))
	s := &session{page: p, folder: folder, paths: strings.NewReplacer(folder, "/work", kish, "/usr/local/bin/kish"), files: map[string]string{}}
	s.environment = append(os.Environ(), "PATH="+realPath(t, "testdata/bin")+":"+os.Getenv("PATH"),
		"KISH="+kish, "CLONE="+clone, "HERE="+folder, setIf("LONG", long), setIf("ONLY_KISH", *program != ""))
	s.changedFiles(t)
	return s
}

func setIf(name string, set bool) string {
	if set {
		return name + "=yes"
	}
	return name + "="
}

// A command is a line, with those that continue it and any here-document.
var command = regexp.MustCompile(`(?m)^.*<<'EOF'\n(?s:.*?)^EOF$|^(?:.*\\\n)*.+$`)

func (s *session) runBlock(t *testing.T, b block) {
	var printed string
	for _, line := range command.FindAllString(b.body, -1) {
		// Each runs in a shell of its own, since set -e would miss a failure before &&.
		shell := exec.CommandContext(t.Context(), "bash", "-o", "pipefail", "-c", line)
		var stdout, stderr strings.Builder
		shell.Dir, shell.Stdout, shell.Stderr = s.folder, &stdout, &stderr
		// Timings need an idle machine, and the DAX's fits are meant for a cluster.
		short := s.page.name() == "performance.md" || strings.Contains(line, "fit sv data/dax.csv")
		shell.Env = append(slices.Clip(s.environment), setIf("FULL", long && !short || b.shown != ""))
		err := shell.Run()
		out, errs := s.paths.Replace(stdout.String()), s.paths.Replace(stderr.String())
		s.record(t, map[string]string{"command": line + "\n", "stdout": out, "stderr": errs})
		require.Equal(t, b.note == "fails", err != nil, "%s\n%v\n%s%s", line, err, out, errs)
		printed += out + errs
	}
	// A chain follows the last bits of package math, which differ between architectures.
	if runtime.GOARCH != "amd64" || strings.Contains(printed, "(not run)\n") {
		return
	}
	for line := range strings.Lines(b.shown) {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimRight(line, " \n")), "…", ".*")
		if !regexp.MustCompile("(?m)^" + pattern + " *$").MatchString(printed) {
			t.Fatalf("%s shows\n%sbut the commands print\n%s", s.page.path, line, printed)
		}
	}
}

// record keeps a command's texts, and the files that it wrote.
func (s *session) record(t *testing.T, texts map[string]string) {
	s.commands++
	for path, content := range s.changedFiles(t) {
		texts[filepath.Join("files", path)] = content
	}
	if *keep == "" {
		return
	}
	for name, text := range texts {
		path := filepath.Join(*keep, s.page.name(), fmt.Sprintf("%02d", s.commands), name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

func (s *session) changedFiles(t *testing.T) map[string]string {
	changed, folder := map[string]string{}, os.DirFS(s.folder)
	require.NoError(t, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, path)
		if s.files[path] != string(content) {
			s.files[path], changed[path] = string(content), string(content)
		}
		return err
	}))
	return changed
}

var (
	codeSpan   = regexp.MustCompile("`(?:kish ([a-z]+) ?([^`]*)|(-[^`]*))`")
	longFlag   = regexp.MustCompile(`--[a-z][a-z-]*`)
	subcommand = regexp.MustCompile(`(?m)^  ([a-z]+)  `)
)

// checkFlagsInProse looks for the commands and flags of sentences and tables in the help.
func checkFlagsInProse(t *testing.T, kish string, pages []page) {
	help := func(args ...string) string {
		text, err := exec.Command(kish, append(args, "--help")...).Output()
		require.NoError(t, err)
		return string(text)
	}
	root := help()
	ofSlurm := []string{"--array", "--chdir", "--dependency", "--output", "--signal"}
	flags := map[string][]string{"": append(ofSlurm, longFlag.FindAllString(root, -1)...)}
	for _, found := range subcommand.FindAllStringSubmatch(root, -1) {
		flags[found[1]] = longFlag.FindAllString(help(found[1]), -1)
		flags[""] = append(flags[""], flags[found[1]]...)
	}
	for _, p := range pages {
		if p.name() == "CHANGELOG.md" { // It names what has gone.
			continue
		}
		for _, span := range codeSpan.FindAllStringSubmatch(p.prose, -1) {
			known, ok := flags[span[1]]
			assert.True(t, ok, "%s: there is no command for %s", p.path, span[0])
			for _, name := range longFlag.FindAllString(span[2]+span[3], -1) {
				assert.True(t, slices.Contains(known, name), "%s: there is no flag for %s", p.path, span[0])
			}
		}
	}
}
