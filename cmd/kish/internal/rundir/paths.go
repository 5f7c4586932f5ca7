package rundir

import (
	"path/filepath"
	"slices"
	"strings"
)

// Holds tells whether a path is, or is under, one of the names that the run depends on.
// The merged result is not among them.
func (f Folder) Holds(path string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(f.relative(path)), "/")
	return first == "." || slices.Contains(workFiles, first)
}

// WillContain tells whether a path is at the top of a folder that has yet to be made.
func (f Folder) WillContain(path string) bool {
	return !exists(string(f)) && f.relative(filepath.Dir(path)) == "."
}

// relative returns a path as seen from the folder, or "" if there is no way from there.
func (f Folder) relative(path string) string {
	root, _ := filepath.Abs(string(f))
	path, _ = filepath.Abs(path)
	relative, _ := filepath.Rel(root, path)
	return relative
}
