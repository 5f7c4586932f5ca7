package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	link        = regexp.MustCompile(`(?:\]\(|src=")([^)"#:]*)(?:#([^)"]*))?[)"]`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range manual(t) {
		for _, found := range link.FindAllStringSubmatch(page.prose, -1) {
			target, anchor := page.path, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page.path), found[1])
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, page.path) || anchor == "" {
				continue
			}
			var anchors []string
			for _, title := range heading.FindAllStringSubmatch(read(t, target), -1) {
				anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, anchor, "%s links to %s", page.path, target)
		}
	}
}
