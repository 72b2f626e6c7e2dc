package variables

import (
	"crypto/hmac"
	"crypto/md5"  //nolint:gosec // Other systems ask for it.
	"crypto/sha1" //nolint:gosec // Likewise.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"net/url"
	"strings"

	"github.com/google/uuid"
)

// Inside an expression text may hold any bytes, so that these can be chained, as
// in toBase64(fromHex(sha256(body))). A result must be valid UTF-8.
var encodingFunctions = map[string]function{
	"toBase64":      encodeWith(base64.StdEncoding.EncodeToString),
	"toBase64URL":   encodeWith(base64.RawURLEncoding.EncodeToString),
	"toHex":         encodeWith(hex.EncodeToString),
	"urlEncode":     encodeWith(func(b []byte) string { return escapeComponent(string(b)) }),
	"fromBase64":    decodeWith("Base64", unpadded(base64.RawStdEncoding)),
	"fromBase64URL": decodeWith("URL-safe Base64", unpadded(base64.RawURLEncoding)),
	"fromHex":       decodeWith("hexadecimal", hex.DecodeString),
	"urlDecode":     decodeWith("URL-encoded", url.QueryUnescape),

	"md5":    digestWith(md5.New),
	"sha1":   digestWith(sha1.New),
	"sha256": digestWith(sha256.New),
	"sha512": digestWith(sha512.New),
	"hmac":   {3, 3, sign},
	"uuid":   {0, 1, newUUID},
}

var hashes = map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New}

// hashSteps is what it costs to start and finish a hash.
const hashSteps = 20

func encodeWith(encode func([]byte) string) function {
	return function{1, 1, func(m *machine, args []any) any {
		text := m.key(args[0])
		m.spendText(3 * len(text)) // the most that any of them gives
		return encode([]byte(text))
	}}
}

func decodeWith[T string | []byte](name string, decode func(string) (T, error)) function {
	return function{1, 1, func(m *machine, args []any) any {
		text := m.text(args[0])
		m.spendText(len(text))
		decoded, err := decode(text)
		if err != nil {
			fail("the text is not %s", name)
		}
		return string(decoded)
	}}
}

func unpadded(alphabet *base64.Encoding) func(string) ([]byte, error) {
	return func(text string) ([]byte, error) { return alphabet.DecodeString(strings.TrimRight(text, "=\r\n")) }
}

func digestWith(algorithm func() hash.Hash) function {
	return function{1, 1, func(m *machine, a []any) any { return m.digest(algorithm(), a[0]) }}
}

func (m *machine) digest(h hash.Hash, v any) string {
	h.Write(m.hashed(v))
	m.spendText(2 * h.Size())
	return hex.EncodeToString(h.Sum(nil))
}

// hashed gives an operand as bytes, and pays for hashing them.
func (m *machine) hashed(v any) []byte {
	text := m.key(v)
	m.spend(hashSteps+len(text)/8, 0)
	return []byte(text)
}

func sign(m *machine, args []any) any {
	algorithm, ok := hashes[m.text(args[0])]
	if !ok {
		// Not described: with the arguments in the wrong order, it is the key.
		fail("want sha256, sha512, sha1 or md5 first, then the key and the message")
	}
	return m.digest(hmac.New(algorithm, m.hashed(args[1])), args[2])
}

func newUUID(m *machine, args []any) any {
	m.spend(hashSteps, memberBytes)
	if len(args) == 0 {
		return must(uuid.NewRandom()).String()
	}
	return uuid.NewSHA1(uuid.NameSpaceURL, m.hashed(args[0])).String()
}
