package secrets_test

import (
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/secrets"
)

func TestAKeySurvivesWrapping(t *testing.T) {
	key, err := secrets.NewKey()
	require.NoError(t, err)
	sealed := key.Seal("a", []byte("value"))
	wrapped, err := key.Wrap("right")
	require.NoError(t, err)

	_, err = secrets.Unwrap("wrong", wrapped)
	require.ErrorIs(t, err, secrets.ErrWrongKey)
	key, err = secrets.Unwrap("right", wrapped)
	require.NoError(t, err)
	value, err := key.Open("a", sealed)
	require.NoError(t, err)
	require.Equal(t, "value", string(value))
	_, err = key.Open("b", sealed)
	require.ErrorIs(t, err, secrets.ErrWrongKey)
}

func TestMasking(t *testing.T) {
	const secret = `p@ss "word"/é?`
	masker := secrets.NewMasker([]string{secret, "abcdef", "defghi"})
	for text, want := range map[string]string{
		"nothing here":                       "nothing here",
		"a " + secret + " b":                 "a [secret] b",
		"?k=" + url.QueryEscape(secret):      "?k=[secret]",
		"/" + url.PathEscape(secret):         "/[secret]",
		`{"k":"p@ss \"word\"/é?"}`:           `{"k":"[secret]"}`,
		"<abcdefghi>":                        "<[secret]>",
		"/callbacks/" + secrets.NewToken():   "/callbacks/[secret]",
		secrets.TokenPrefix + " is a prefix": secrets.TokenPrefix + " is a prefix",
	} {
		masked, found := masker.Text(text)
		require.Equal(t, want, masked)
		require.Equal(t, want != text, found)
	}
	for _, user := range []string{"", "a:", "ab:", "abc:"} {
		masked, _ := masker.Text(base64.StdEncoding.EncodeToString([]byte(user + secret + "!")))
		require.Regexp(t, `^.{0,6}\[secret\].{0,5}$`, masked)
	}

	value := map[string]any{"list": []any{1, secret}, "plain": true}
	masked, _ := masker.Value(value)
	require.Equal(t, map[string]any{"list": []any{1, "[secret]"}, "plain": true}, masked)
	require.Equal(t, secret, value["list"].([]any)[1], "the original is left alone")
}

func TestACredentialFileIsMadeOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	first, created, err := secrets.ReadOrCreateFile(path)
	require.NoError(t, err)
	require.True(t, created)
	second, created, err := secrets.ReadOrCreateFile(path)
	require.NoError(t, err)
	require.False(t, created)
	require.Equal(t, first, second)
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Zero(t, info.Mode().Perm()&0o077)
}
