package app

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers lists the packages from the top down. One that is not named stands
// with the nearest folder above it that is.
// A final dot means the package alone, without those inside it.
var layers = []string{"app/cmd", "ui", "app/cli", "app/doctor", "app.", "app", "proxy.", "proxy", "assets"}

func layerOf(pkg string) int {
	for _, name := range []string{pkg + ".", pkg, path.Dir(pkg), strings.Split(pkg, "/")[0]} {
		if i := slices.Index(layers, name); i >= 0 {
			return i
		}
	}
	return -1 // scripts may import anything
}

// outsiders names the only place that may import each library.
var outsiders = map[string]string{
	"fyne.io/fyne":                  "ui/window",
	"fyne.io/systray":               "ui/tray",
	"github.com/zalando/go-keyring": "app/keychain",
	"github.com/spf13/cobra":        "app/cli",
	"github.com/fsnotify/fsnotify":  "app",
	"github.com/gofrs/flock":        "app",
	"github.com/natefinch/atomic":   "app",
}

// Files are parsed rather than built, so that every system's code is covered.
func TestImportsRunDownOnly(t *testing.T) {
	root, files := os.DirFS(".."), 0
	check(t, fs.WalkDir(root, ".", func(file string, entry fs.DirEntry, err error) error {
		if name := entry.Name(); entry.IsDir() && file != "." && (name[0] == '.' || name == "node_modules") {
			return fs.SkipDir
		}
		if pkg := path.Dir(file); strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") && layerOf(pkg) >= 0 {
			files++
			for _, spec := range must(parser.ParseFile(token.NewFileSet(), file, must(fs.ReadFile(root, file)), parser.ImportsOnly)).Imports {
				if imported := must(strconv.Unquote(spec.Path.Value)); !mayImport(pkg, imported) {
					t.Errorf("%s must not import %s", file, imported)
				}
			}
		}
		return err
	}))
	if files < 100 {
		t.Errorf("found only %d files", files)
	}
}

func mayImport(pkg, imported string) bool {
	if own, ok := strings.CutPrefix(imported, "patchbay/"); ok {
		return layerOf(own) >= layerOf(pkg)
	}
	for library, place := range outsiders {
		if strings.HasPrefix(imported, library) {
			return pkg == place || strings.HasPrefix(pkg, place+"/")
		}
	}
	return true
}
