package pack

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/variables"
)

var errDamaged = errors.New("a stored value is damaged")

// Unpacker reads packed values of one execution.
type Unpacker struct {
	// Key opens strings that hold secrets. Without it they come masked.
	Key *secrets.Key
	// Fetch reads blobs.
	Fetch func(hashes []string) ([]Blob, error)
	// Size counts the bytes of JSON read so far.
	Size int

	blobs map[string][]byte
	// large holds the values that had blobs, so that equal ones share memory again.
	large map[string]any
}

// IsLarge reports whether reading a packed value takes blobs.
func IsLarge(packed []byte) bool {
	large := false
	_ = scan(packed, func(piece splice) error {
		large = large || piece.hash != ""
		return nil
	})
	return large
}

// Value unpacks a value. No bytes at all are null.
func (u *Unpacker) Value(packed []byte) (any, error) {
	if len(packed) == 0 {
		return nil, nil
	}
	if bytes.IndexByte(packed, mark) < 0 {
		u.Size += len(packed)
		return variables.DecodeStored(packed)
	}
	if u.blobs == nil {
		u.blobs, u.large = map[string][]byte{}, map[string]any{}
	}
	value, seen := u.large[string(packed)]
	text, err := u.expand(nil, packed)
	u.Size += len(text)
	if err != nil || seen {
		return value, err
	}
	if value, err = variables.DecodeStored(text); err == nil {
		u.large[string(packed)] = value
	}
	return value, err
}

func (u *Unpacker) expand(dst, packed []byte) ([]byte, error) {
	if err := u.fetch(packed); err != nil {
		return nil, err
	}
	err := scan(packed, func(piece splice) (err error) {
		switch {
		case piece.hash != "":
			blob, ok := u.blobs[piece.hash]
			if !ok {
				return fmt.Errorf("%w: blob %s is missing", errDamaged, piece.hash)
			}
			dst, err = u.expand(dst, blob)
		case piece.sealed != nil && u.Key != nil:
			dst, err = u.open(dst, piece.sealed)
		default:
			dst = append(dst, piece.text...)
		}
		return err
	})
	return dst, err
}

// fetch reads, in one go, the blobs that a packed value names directly.
func (u *Unpacker) fetch(packed []byte) error {
	var missing []string
	err := scan(packed, func(piece splice) error {
		if piece.hash != "" && u.blobs[piece.hash] == nil {
			missing = append(missing, piece.hash)
		}
		return nil
	})
	if err != nil || len(missing) == 0 {
		return err
	}
	blobs, err := u.Fetch(missing)
	for _, blob := range blobs {
		u.blobs[blob.Hash] = blob.Data
	}
	return err
}

func (u *Unpacker) open(dst, encoded []byte) ([]byte, error) {
	sealed, err := base64.RawStdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return nil, errDamaged
	}
	text, err := u.Key.Open(purpose, sealed)
	if err != nil {
		return nil, fmt.Errorf("opening a stored secret: %w", err)
	}
	return append(dst, text...), nil
}

// splice is a stretch of a packed value: plain text, a blob, or a secret with
// its masked text.
type splice struct {
	text   []byte
	hash   string
	sealed []byte
}

func scan(packed []byte, visit func(splice) error) error {
	separator := []byte{mark}
	for {
		text, rest, spliced := bytes.Cut(packed, separator)
		if err := visit(splice{text: text}); err != nil || !spliced {
			return err
		}
		body, rest, closed := bytes.Cut(rest, separator)
		var piece splice
		switch {
		case len(body) < 2:
			closed = false
		case body[0] == blobKind:
			piece.hash = string(body[1:])
		default:
			piece.text = body[1:]
			piece.sealed, rest, closed = bytes.Cut(rest, separator)
		}
		if !closed {
			return errDamaged
		}
		if err := visit(piece); err != nil {
			return err
		}
		packed = rest
	}
}
