package access

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

// The bounds on a password's length, in characters.
const (
	minPassword = 10
	maxPassword = 256
)

const (
	hashesAtOnce  = 2
	hashesWaiting = 64
)

// ErrBusy means that too many passwords are waiting to be hashed.
var ErrBusy = errors.New("too many passwords are being checked")

// CheckPassword says why a text will not do as a password, if it will not.
func CheckPassword(password string) error {
	if length := utf8.RuneCountInString(password); length < minPassword || length > maxPassword {
		return fmt.Errorf("a password has from %d to %d characters", minPassword, maxPassword)
	}
	return nil
}

// Hasher hashes passwords with Argon2id, a few at a time, so that a flood of
// sign-ins cannot take the server's memory.
type Hasher struct{ admitted, running chan struct{} }

// NewHasher makes a hasher.
func NewHasher() *Hasher {
	return &Hasher{make(chan struct{}, hashesAtOnce+hashesWaiting), make(chan struct{}, hashesAtOnce)}
}

// hash is a password's hash with all that is needed to make it again.
type hash struct {
	kibibytes, passes uint32
	salt, key         []byte
}

const hashFormat = "argon2id m=%d t=%d %x %x"

// newHash has the cost that OWASP recommends, and no key yet.
func newHash() hash { return hash{kibibytes: 19 << 10, passes: 2, salt: []byte(rand.Text())} }

// Hash gives the form in which a password is stored.
func (h *Hasher) Hash(ctx context.Context, password string) (string, error) {
	fresh := newHash()
	key, err := h.derive(ctx, fresh, password)
	return fmt.Sprintf(hashFormat, fresh.kibibytes, fresh.passes, fresh.salt, key), err
}

// Matches reports whether stored is the password's hash. It takes as long when
// nothing is stored, so that its time does not tell who has an account.
func (h *Hasher) Matches(ctx context.Context, stored, password string) (bool, error) {
	var known hash
	if _, err := fmt.Sscanf(stored, hashFormat, &known.kibibytes, &known.passes, &known.salt, &known.key); err != nil {
		known = newHash()
	}
	key, err := h.derive(ctx, known, password)
	return err == nil && subtle.ConstantTimeCompare(key, known.key) == 1, err
}

func (h *Hasher) derive(ctx context.Context, like hash, password string) ([]byte, error) {
	select {
	case h.admitted <- struct{}{}:
		defer func() { <-h.admitted }()
	default:
		return nil, ErrBusy
	}
	select {
	case h.running <- struct{}{}:
		defer func() { <-h.running }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Keyboards differ in how they compose an accent.
	return argon2.IDKey(norm.NFC.Bytes([]byte(password)), like.salt, like.passes, like.kibibytes, 1, 32), nil
}
