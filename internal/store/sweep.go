package store

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"
)

// temporaryName gives the hashes of the target and the host. Earlier releases wrote no host.
var temporaryName = regexp.MustCompile(`^\.kish-([0-9a-f]{8})-([0-9a-f]{8}-)?[A-Z2-7]{12}\.tmp$`)

func hashOf(name string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(name))) }

var host = sync.OnceValue(func() string {
	name, _ := os.Hostname() // Hosts without a name count as one.
	return hashOf(name) + "-"
})

// createTemporary makes the file that is to replace target, and holds it against sweeps.
func createTemporary(target string) (*os.File, error) {
	for {
		// The target's own name may be as long as a name can be.
		name := ".kish-" + hashOf(filepath.Base(target)) + "-" + host() + rand.Text()[:12] + ".tmp"
		file, err := os.OpenFile(filepath.Join(filepath.Dir(target), name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil || hold(file) {
			return file, err
		}
		file.Close()
	}
}

var lastSweep struct {
	sync.Mutex
	folder string
	at     time.Time
}

// sweep removes the unfinished files that killed runs have left beside target. Locks may not
// reach across hosts, so another host's file must also be for the same target, or a day old.
func sweep(target string) {
	const pause, stale = 10 * time.Second, 24 * time.Hour
	folder := filepath.Dir(target)
	lastSweep.Lock()
	defer lastSweep.Unlock()
	if folder == lastSweep.folder && time.Since(lastSweep.at) < pause {
		return // A checkpoint is saved every second, perhaps among many files.
	}
	lastSweep.folder, lastSweep.at = folder, time.Now()
	entries, _ := os.ReadDir(folder) // What cannot be removed does no harm.
	for _, entry := range entries {
		parts := temporaryName.FindStringSubmatch(entry.Name())
		if parts == nil || !entry.Type().IsRegular() {
			continue
		}
		if info, err := entry.Info(); err == nil {
			age := time.Since(info.ModTime())
			if parts[2] == host() || parts[1] == hashOf(filepath.Base(target)) || age > stale {
				removeUnheld(filepath.Join(folder, entry.Name()), age)
			}
		}
	}
}
