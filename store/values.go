package store

import (
	"fmt"
	"strings"
	"time"

	"github.com/klauspost/compress/s2"
)

// Time gives a time as the store will give it back.
func Time(t time.Time) time.Time { return time.UnixMicro(t.UnixMicro()).UTC() }

// Text makes any string fit for a column of text, and cuts it to so many characters.
// Mask it first, or the cut could leave half of a secret showing.
func Text(text string, longest int) string {
	return fmt.Sprintf("%.*s", longest, strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD"))
}

// micros is the stored form of a time, in which zero is never.
func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return max(t.UnixMicro(), 1)
}

func timeOf(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}

// compress gives the stored form of a chunk of history or a blob.
func compress(data []byte) []byte {
	return s2.Encode(nil, data) //nolint:staticcheck // S2 is the format that databases hold
}
