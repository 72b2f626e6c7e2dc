package secrets

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// NewToken makes a random credential.
func NewToken() string { return TokenPrefix + rand.Text() }

// ReadOrCreateFile gives the credential in a file. If there is no file it makes
// one, for its owner alone, and has it on disk before it returns.
func ReadOrCreateFile(path string) (credential string, created bool, err error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = create(path, NewToken()+"\n"); err == nil || errors.Is(err, fs.ErrExist) {
			created = err == nil
			content, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return "", false, err
	}
	if credential = strings.TrimSpace(string(content)); credential == "" {
		return "", false, fmt.Errorf("%s is empty", path)
	}
	return credential, created, nil
}

// create links a finished file into place, so that neither a crash nor a second
// process can leave half of one.
func create(path, content string) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Link(file.Name(), path)
	}
	return errors.Join(err, os.Remove(file.Name()))
}
