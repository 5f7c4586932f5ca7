package memory

import (
	"fmt"
	"math"
	"os"
	"path"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// numberIn returns the number at the start of one of the kernel's files, if there is one.
func numberIn(path, format string) (v float64, ok bool) {
	text, _ := os.ReadFile(path) // A missing file has no number.
	_, err := fmt.Sscanf(string(text), format, &v)
	return v, err == nil
}

// The kernel may promise more pages than it has, so mapping them proves nothing.
func TestMoreThanTheMachineOrTheContainerHasIsRefused(t *testing.T) {
	kibibytes, ok := numberIn("/proc/meminfo", "MemTotal: %f")
	require.True(t, ok)
	most := 1024 * kibibytes
	groups, _ := os.ReadFile("/proc/self/cgroup") // There may be none.
	for _, group := range regexp.MustCompile(`(?m)^\d+:(memory)?:(/.*)$`).FindAllStringSubmatch(string(groups), -1) {
		file := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[group[1]] // versions 2 and 1
		for folder, child := group[2], ""; folder != child; folder, child = path.Dir(folder), folder {
			if limit, ok := numberIn(path.Join("/sys/fs/cgroup", group[1], folder, file), "%f"); ok {
				most = min(most, limit)
			}
		}
	}
	assert.InEpsilon(t, most, installed(), 0.001)
	assert.ErrorContains(t, Check(1.01*most), "the limit here is")
}

func TestOnlyWhatFitsTheAddressSpaceCanBeMapped(t *testing.T) {
	assert.True(t, canMap(1<<20))
	assert.False(t, canMap(math.MaxInt))
}
