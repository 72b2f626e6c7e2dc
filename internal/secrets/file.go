package secrets

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// NewToken makes a random credential.
func NewToken() string { return TokenPrefix + rand.Text() }

// ReadFile gives the credential in a file.
func ReadFile(path string) (string, error) {
	content, err := os.ReadFile(path)
	credential := strings.TrimSpace(string(content))
	if err == nil && credential == "" {
		err = fmt.Errorf("%s is empty", path)
	}
	return credential, err
}

// ReadOrCreateFile gives the credential in a file, which it makes if there is none.
func ReadOrCreateFile(path string) (credential string, created bool, err error) {
	credential, err = ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = CreateFile(path, NewToken()); err == nil || errors.Is(err, fs.ErrExist) {
			created = err == nil
			credential, err = ReadFile(path)
		}
	}
	return credential, created, err
}

// CreateFile stores a credential as [CreatePrivate] does.
func CreateFile(path, credential string) error {
	return CreatePrivate(path, func(draft string) error { return os.WriteFile(draft, []byte(credential+"\n"), 0o600) })
}

// CreatePrivate makes a file for its owner alone, and has it on disk before it
// returns. It lets fill write an empty draft, and links that into place, so that
// neither a crash nor a second process can leave half a file, or replace one.
func CreatePrivate(path string, fill func(draft string) error) error {
	folder := filepath.Dir(path)
	draft, err := os.CreateTemp(folder, ".new-*")
	if err != nil {
		return err
	}
	if err = errors.Join(fill(draft.Name()), draft.Sync(), draft.Close()); err == nil {
		err = os.Link(draft.Name(), path)
	}
	return errors.Join(err, os.Remove(draft.Name()), syncFolder(folder))
}

// syncFolder puts the names in a folder on disk.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which cannot flush a folder
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
