// Package pack is the stored form of users' values: JSON, in which two kinds of
// byte range are replaced by a splice. A zero byte never occurs in JSON, so it
// can mark one:
//
//	\0 b HASH \0               a range that is stored apart, as a blob
//	\0 s MASKED \0 SEALED \0   a string that holds a secret
//
// Blobs are named by their content, so a large value is stored once for an
// execution however many jobs and commits hold it. A long list is cut into runs
// of items, so one that grows at its end is not stored again either.
//
// A string with a secret is kept both masked, for showing, and encrypted, for
// the execution to go on with.
package pack

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/variables"
)

// BlobSize is the size from which a range is stored apart.
const BlobSize = 16 << 10

const (
	mark       = 0
	blobKind   = 'b'
	secretKind = 's'
	purpose    = "value"

	maxDepth        = 2 * variables.MaxDepth
	maxRecordFields = 12
)

// Blob is a range that is stored apart. It may hold splices itself.
type Blob struct {
	Hash string
	Data []byte
}

// Packer packs the values of one execution, commit after commit.
type Packer struct {
	Key    *secrets.Key
	Masker *secrets.Masker

	stored map[string]bool
	fresh  []Blob
	// Values never change, so one that is met again at the same address is not
	// even encoded. What two commits in a row do not meet is forgotten.
	recent, older map[address]known
}

// address identifies an object, a string, or the run of a list that starts at an item.
type address struct {
	at     unsafe.Pointer
	length int
}

type known struct {
	hash  string
	items int
}

// Flush gives the blobs made since the last call, which the caller must store.
func (p *Packer) Flush() []Blob {
	fresh := p.fresh
	p.fresh, p.recent, p.older = nil, nil, p.recent
	return fresh
}

// Stored notes that a blob need not be given again.
func (p *Packer) Stored(hash string) {
	if p.stored == nil {
		p.stored = map[string]bool{}
	}
	p.stored[hash] = true
}

// HasBlobs reports whether any value so far was large.
func (p *Packer) HasBlobs() bool { return len(p.stored) > 0 }

// Append packs a value onto dst.
func (p *Packer) Append(dst []byte, value any) ([]byte, error) {
	// A record of a few fields, such as a loop's progress, is not worth a blob: its
	// large fields have their own, and the rest is what changes.
	if record, ok := value.(map[string]any); ok && len(record) <= maxRecordFields {
		return p.object(dst, record, maxDepth)
	}
	return p.value(dst, value, maxDepth)
}

func (p *Packer) value(dst []byte, value any, depth int) (_ []byte, err error) {
	if depth == 0 {
		return nil, errors.New("a value is nested too deep to store")
	}
	var whole address
	switch v := value.(type) {
	case []any:
		return p.list(dst, v, depth)
	case string:
		if len(v) < BlobSize {
			return p.text(dst, v, false)
		}
		whole = address{unsafe.Pointer(unsafe.StringData(v)), len(v)}
	case map[string]any:
		whole = address{reflect.ValueOf(v).UnsafePointer(), len(v)}
	default:
		return variables.Append(dst, value)
	}
	if blob, ok := p.recall(whole); ok {
		return appendBlob(dst, blob.hash), nil
	}
	start := len(dst)
	if text, ok := value.(string); ok {
		dst, err = p.text(dst, text, false)
	} else {
		dst, err = p.object(dst, value.(map[string]any), depth)
	}
	if err != nil || len(dst)-start < BlobSize {
		return dst, err
	}
	return p.cut(dst, start, whole, 0), nil
}

func (p *Packer) object(dst []byte, object map[string]any, depth int) (_ []byte, err error) {
	names := slices.AppendSeq(make([]string, 0, 16), maps.Keys(object))
	slices.Sort(names)
	dst = append(dst, '{')
	for i, name := range names {
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst, err = p.text(dst, name, true); err != nil {
			return nil, err
		}
		if dst, err = p.value(append(dst, ':'), object[name], depth-1); err != nil {
			return nil, err
		}
	}
	return append(dst, '}'), nil
}

func (p *Packer) list(dst []byte, list []any, depth int) (_ []byte, err error) {
	dst = append(dst, '[')
	for first := 0; first < len(list); {
		if first > 0 {
			dst = append(dst, ',')
		}
		run := address{at: unsafe.Pointer(&list[first])}
		if blob, ok := p.recall(run); ok && blob.items <= len(list)-first {
			dst, first = appendBlob(dst, blob.hash), first+blob.items
			continue
		}
		start, items := len(dst), 0
		for ; first+items < len(list) && len(dst)-start < BlobSize; items++ {
			if items > 0 {
				dst = append(dst, ',')
			}
			if dst, err = p.value(dst, list[first+items], depth-1); err != nil {
				return nil, err
			}
		}
		if len(dst)-start >= BlobSize {
			dst = p.cut(dst, start, run, items)
		}
		first += items
	}
	return append(dst, ']'), nil
}

func (p *Packer) text(dst []byte, text string, isName bool) (_ []byte, err error) {
	masked, isSecret := p.Masker.Text(text)
	if !isSecret {
		return jsontext.AppendQuote(dst, text)
	}
	quoted, err := jsontext.AppendQuote(nil, text)
	if err != nil {
		return nil, err
	}
	sealed := p.Key.Seal(purpose, quoted)
	if isName {
		masked += "#" + hex.EncodeToString(sealed[:4]) // names must stay distinct
	}
	if dst, err = jsontext.AppendQuote(append(dst, mark, secretKind), masked); err != nil {
		return nil, err
	}
	return append(base64.RawStdEncoding.AppendEncode(append(dst, mark), sealed), mark), nil
}

// cut replaces the end of dst, from start, with a blob.
func (p *Packer) cut(dst []byte, start int, at address, items int) []byte {
	sum := sha256.Sum256(dst[start:])
	hash := base64.RawURLEncoding.EncodeToString(sum[:18])
	if !p.stored[hash] {
		p.Stored(hash)
		p.fresh = append(p.fresh, Blob{hash, slices.Clone(dst[start:])})
	}
	p.remember(at, known{hash, items})
	return appendBlob(dst[:start], hash)
}

func appendBlob(dst []byte, hash string) []byte {
	return append(append(append(dst, mark, blobKind), hash...), mark)
}

func (p *Packer) remember(at address, blob known) {
	if p.recent == nil {
		p.recent = map[address]known{}
	}
	p.recent[at] = blob
}

func (p *Packer) recall(at address) (known, bool) {
	blob, ok := p.recent[at]
	if !ok {
		if blob, ok = p.older[at]; ok {
			p.remember(at, blob)
		}
	}
	return blob, ok
}
