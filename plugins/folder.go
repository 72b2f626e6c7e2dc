package plugins

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// checksumSuffix names the file beside a plugin that holds its SHA-256.
const checksumSuffix = ".sha256"

// folder keeps a host's plugins in step with the files. It polls, which also
// works on network and container mounts.
type folder struct {
	host *Host
	// seen is the last listing, and loaded what the host has been told of.
	seen, loaded map[string]stamp
	trouble      string
}

// stamp tells one state of a plugin's files from another. The zero stamp is a missing plugin.
type stamp struct{ program, checksum fs.FileInfo }

func (s stamp) equal(other stamp) bool {
	return sameFile(s.program, other.program) && sameFile(s.checksum, other.checksum)
}

func sameFile(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

func (f *folder) watch() {
	for f.host.pause(f.host.ctx) {
		f.scan()
	}
}

// scan acts on a change once it has seen it twice, so that it does not catch a
// file that is half written, or missing for a moment while it is replaced.
func (f *folder) scan() {
	listing := f.list()
	if f.loaded == nil {
		f.seen, f.loaded = listing, map[string]stamp{}
	}
	for name, now := range listing {
		if now.equal(f.seen[name]) && !now.equal(f.loaded[name]) {
			f.loaded[name] = now
			f.host.load(name)
		}
	}
	for name := range f.loaded {
		if listing[name].program == nil && f.seen[name].program == nil {
			delete(f.loaded, name)
			f.host.unload(name)
		}
	}
	f.seen = listing
}

func (f *folder) list() map[string]stamp {
	dir := f.host.config.Dir
	entries, err := os.ReadDir(dir)
	if err == nil {
		f.trouble = ""
	} else if err.Error() != f.trouble {
		f.trouble = err.Error()
		f.host.config.Logger.Warn("cannot read the plugins folder", "error", err)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return f.seen // a passing fault must not take the plugins away
	}
	listing := map[string]stamp{}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if program, err := os.Stat(path); err == nil && isPlugin(entry.Name(), program.Mode()) {
			checksum, _ := os.Stat(path + checksumSuffix) // nil if there is none
			listing[entry.Name()] = stamp{program, checksum}
		}
	}
	return listing
}

// isPlugin takes in a file with no extension even if it is not executable, so
// that its owner is told why it does not run.
func isPlugin(name string, mode fs.FileMode) bool {
	extension := filepath.Ext(name)
	return mode.IsRegular() && !strings.HasPrefix(name, ".") && extension != checksumSuffix &&
		(mode&0o111 != 0 || extension == "" || extension == ".exe")
}

// verify checks a plugin against its checksum, and reports whether it has one.
func verify(path string) (bool, error) {
	listed, err := os.ReadFile(path + checksumSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err == nil {
		listed, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), listed)
	}
	if err != nil {
		return false, fmt.Errorf("reading its checksum: %w", err)
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return false, err
	}
	sum := hex.EncodeToString(hash.Sum(nil))
	if words := strings.Fields(string(listed)); len(words) == 0 || !strings.EqualFold(words[0], sum) {
		return false, fmt.Errorf("its checksum is %s, which is not what %s begins with", sum, filepath.Base(path)+checksumSuffix)
	}
	return true, nil
}
