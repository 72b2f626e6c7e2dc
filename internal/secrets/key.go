// Package secrets encrypts what must not be read from the database, and masks
// it in what is shown.
//
// Everything is sealed under one random data key. The database holds that key
// wrapped by the operator's passphrase, so changing the passphrase rewrites one
// row, and leaves stored values and callback URLs as they are.
package secrets

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
)

// ErrWrongKey is the error for sealed data that a key cannot open.
var ErrWrongKey = errors.New("it was sealed with another key, or has been changed")

const (
	keySize          = 32
	saltSize         = 16
	passphraseRounds = 100_000
)

// Key seals and opens values.
type Key struct {
	material []byte
	aead     cipher.AEAD
	nonceKey []byte
}

// NewKey makes a random key.
func NewKey() (*Key, error) { return keyFrom(random(keySize)) }

func random(size int) []byte {
	bytes := make([]byte, size)
	rand.Read(bytes)
	return bytes
}

func keyFrom(material []byte) (*Key, error) {
	derived, err := hkdf.Expand(sha256.New, material, "trellis seal", 2*keySize)
	if err != nil {
		return nil, fmt.Errorf("deriving a key: %w", err)
	}
	block, err := aes.NewCipher(derived[:keySize])
	if err != nil {
		return nil, fmt.Errorf("deriving a key: %w", err)
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		return nil, fmt.Errorf("deriving a key: %w", err)
	}
	return &Key{material: material, aead: aead, nonceKey: derived[keySize:]}, nil
}

// Seal encrypts and authenticates a value for one purpose. The nonce follows
// from the value, so equal values seal alike: that keeps a callback's URL
// stable, and lets the store share equal data.
func (k *Key) Seal(purpose string, value []byte) []byte {
	mac := hmac.New(sha256.New, k.nonceKey)
	mac.Write([]byte(purpose + "\x00"))
	mac.Write(value)
	nonce := mac.Sum(nil)[:k.aead.NonceSize()]
	return k.aead.Seal(nonce, nonce, value, []byte(purpose))
}

// Open undoes Seal.
func (k *Key) Open(purpose string, sealed []byte) ([]byte, error) {
	size := k.aead.NonceSize()
	if len(sealed) < size {
		return nil, ErrWrongKey
	}
	value, err := k.aead.Open(nil, sealed[:size], sealed[size:], []byte(purpose))
	if err != nil {
		return nil, ErrWrongKey
	}
	return value, nil
}

// Wrap seals the key itself under a passphrase.
func (k *Key) Wrap(passphrase string) ([]byte, error) {
	salt := random(saltSize)
	wrapper, err := passphraseKey(passphrase, salt)
	if err != nil {
		return nil, err
	}
	return append(salt, wrapper.Seal("key", k.material)...), nil
}

// Unwrap undoes Wrap.
func Unwrap(passphrase string, wrapped []byte) (*Key, error) {
	if len(wrapped) < saltSize {
		return nil, ErrWrongKey
	}
	wrapper, err := passphraseKey(passphrase, wrapped[:saltSize])
	if err != nil {
		return nil, err
	}
	material, err := wrapper.Open("key", wrapped[saltSize:])
	if err != nil {
		return nil, err
	}
	return keyFrom(material)
}

func passphraseKey(passphrase string, salt []byte) (*Key, error) {
	material, err := pbkdf2.Key(sha256.New, passphrase, salt, passphraseRounds, keySize)
	if err != nil {
		return nil, fmt.Errorf("deriving a key: %w", err)
	}
	return keyFrom(material)
}
