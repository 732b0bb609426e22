package project

import (
	"strings"
	"testing"
)

func FuzzPathKey(f *testing.F) {
	for _, spelled := range []string{"/work/./a/../b/", `C:\Work`, `\\?\UNC\wsl$\Ubuntu\home`, "/System/Volumes/Data/Users/É", "/mnt/c/Work", "work"} {
		f.Add(spelled)
	}
	f.Fuzz(func(t *testing.T, spelled string) {
		for _, system := range []string{"linux", "darwin", "windows"} {
			folder := keyOn(system, spelled)
			if !strings.HasSuffix(folder, "/") || strings.Contains(folder, "//") {
				t.Fatalf("on %s the key is %q", system, folder)
			}
			// A path that ends in a server's name, or in nothing, changes its meaning with another step.
			if !strings.HasPrefix(folder, "/") || folder == "/" || strings.HasPrefix(strings.ReplaceAll(spelled, `\`, "/"), "//") {
				continue
			}
			if inner := keyOn(system, spelled+"/src"); !keyWithin(inner, folder) || keyWithin(folder, inner) {
				t.Fatalf("on %s %q is not inside %q", system, inner, folder)
			}
			if back := keyOn(system, spelled+"/src/.."); back != folder {
				t.Fatalf("on %s %q differs from %q", system, back, folder)
			}
		}
	})
}
