package nodes

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest gives "did you mean output?" for the known word that word is most
// likely a misspelling of, or "" when none is close. Case is ignored, and two
// swapped letters count as one slip. Of equally close words the first wins.
func Suggest(word string, known []string) string {
	if meant := closest(word, known); meant != "" {
		return "did you mean " + meant + "?"
	}
	return ""
}

func closest(word string, known []string) string {
	if len(word) > 4*MaxKeyLength {
		return ""
	}
	typed := strings.ToLower(word)
	// A third of the letters may be wrong, but never more than three.
	best, fewest := "", min(len([]rune(typed))/3, 3)+1
	for _, candidate := range known {
		if candidate == word || max(len(candidate)-len(word), len(word)-len(candidate)) > 4*fewest {
			continue
		}
		if n := slips(typed, strings.ToLower(candidate)); n < fewest {
			best, fewest = candidate, n
		}
	}
	return best
}

// slips counts the edits that turn a into b.
func slips(a, b string) int {
	distance := levenshtein.ComputeDistance(a, b)
	if distance != 2 || len(a) != len(b) {
		return distance
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
				return 1
			}
			break
		}
	}
	return distance
}
