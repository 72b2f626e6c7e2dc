package pack_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/secrets"
	"github.com/trellis-workflow/trellis/store/internal/pack"
)

type shelf struct {
	pack.Packer
	blobs map[string][]byte
	size  int
}

func newShelf(t *testing.T) *shelf {
	key, err := secrets.NewKey()
	require.NoError(t, err)
	return &shelf{Packer: pack.Packer{Key: key, Masker: secrets.NewMasker([]string{"hunter2", "swordfish"})}, blobs: map[string][]byte{}}
}

func (s *shelf) put(t *testing.T, value any) []byte {
	packed, err := s.Append(nil, value)
	require.NoError(t, err)
	require.NotContains(t, string(packed), "hunter2")
	for _, blob := range s.Flush() {
		require.NotContains(t, string(blob.Data), "hunter2")
		s.blobs[blob.Hash], s.size = blob.Data, s.size+len(blob.Data)
	}
	return packed
}

func (s *shelf) get(t *testing.T, packed []byte, key *secrets.Key) any {
	u := pack.Unpacker{Key: key, Fetch: func(hashes []string) (found []pack.Blob, _ error) {
		for _, hash := range hashes {
			found = append(found, pack.Blob{Hash: hash, Data: s.blobs[hash]})
		}
		return found, nil
	}}
	value, err := u.Value(packed)
	require.NoError(t, err)
	return value
}

func TestValuesThatSharePartsComeBackWhole(t *testing.T) {
	s, random := newShelf(t), rand.New(rand.NewPCG(1, 1))
	pool := []any{nil, 1, "\x00b\x00", "a hunter2", strings.Repeat("x", 3000), strings.Repeat("hunter2 ", 3000)}
	atoms := len(pool)
	for range 200 {
		list := make([]any, random.IntN(25))
		for i := range list {
			list[i] = pool[random.IntN(atoms)]
		}
		earlier := pool[random.IntN(len(pool))]
		var value any = map[string]any{"hunter2": list, "swordfish": earlier}
		if whole, ok := earlier.([]any); ok {
			from := random.IntN(len(whole) + 1)
			value = whole[from : from+random.IntN(len(whole)-from+1)]
			s.put(t, whole)
		} else if random.IntN(2) == 0 {
			value = list
		}
		pool = append(pool, value)
		packed := s.put(t, value)
		require.Equal(t, value, s.get(t, packed, s.Key))
		s.get(t, packed, nil)
	}
}

func TestAGrowingListIsNotStoredAgain(t *testing.T) {
	s := newShelf(t)
	var list []any
	var packed []byte
	for i := range 2000 {
		list = append(list, []any{i, strings.Repeat("x", 200)})
		packed = s.put(t, map[string]any{"list": list})
	}
	require.Equal(t, map[string]any{"list": list}, s.get(t, packed, nil))
	require.Less(t, s.size, 2*2000*210)
}
