package settings

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestStarsAfterAFolderMeanThatFolder(t *testing.T) {
	folder := t.TempDir()
	for typed, want := range map[string]string{folder + "/*": folder, folder + "/**": folder, folder + "/a*": filepath.Join(folder, "a*")} {
		if got, err := ParseFolder(typed); err != nil || got != want {
			t.Errorf("%s gave %q, %v", typed, got, err)
		}
	}
}

func BenchmarkValidate1000Projects(b *testing.B) {
	s := Default()
	for i := range 1000 {
		s.Projects = append(s.Projects, &Project{Folder: fmt.Sprint("/work/", i), Model: "g/m", Budget: "5/day"})
	}
	for b.Loop() {
		if err := s.Validate(); err != nil {
			b.Fatal(err)
		}
	}
}

func TestEscapedSpaceIsASpaceButNotOnWindows(t *testing.T) {
	for typed, want := range map[string]string{`/code/My\ Work`: "/code/My Work", `C:\ odd`: `C:\ odd`} {
		if got, err := ParseFolder(typed); err != nil || got != want {
			t.Errorf("%s: got %q, %v", typed, got, err)
		}
	}
}
