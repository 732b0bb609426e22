package proxy

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A feature that sent a request's words by a way of its own would escape the rules of projects and the budgets.
func TestNothingGoesRoundTheDoor(t *testing.T) {
	mayUse := map[string][]string{
		`upstream\.(Send|Relay)\b|\.Search\(ctx, query\)`: {"door.go", "internal/websearch"},
		// Lists of models and probes hold nothing of a request.
		`\.Do\(\w+,\s*(call|gateway\.Call)|gateway\.Call\{`: {"internal/upstream", "search", "catalog", "door.go"},
		`http\.(Get|Post|NewRequest\w*)\(|http\.Client\b`:   {"gateway", "catalog"},
	}
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		path = filepath.ToSlash(path)
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.HasPrefix(path, "proxytest/") {
			return err
		}
		source, err := os.ReadFile(path)
		for pattern, places := range mayUse {
			isAllowed := slices.Contains(places, path) || slices.Contains(places, filepath.ToSlash(filepath.Dir(path)))
			if use := regexp.MustCompile(pattern).Find(source); use != nil && !isAllowed {
				t.Errorf("%s uses %s, which only %q may", path, use, places)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
