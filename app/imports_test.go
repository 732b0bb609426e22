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

// packageOrder returns the packages in the table of docs/architecture.md, from
// the top down. In a row, a name without a slash is a sibling of the one before
// it, unless the repository has a folder of that name at its top.
func packageOrder(root fs.FS) (order []string) {
	_, table, _ := strings.Cut(string(must(fs.ReadFile(root, "docs/architecture.md"))), "| Package | Job |")
	table, _, _ = strings.Cut(table, "\n\n")
	for _, row := range strings.Split(table, "\n")[2:] {
		for name := range strings.SplitSeq(strings.Split(row, "|")[1], ",") {
			name = strings.Trim(name, " `")
			if _, err := fs.Stat(root, name); err != nil && !strings.Contains(name, "/") {
				name = path.Join(path.Dir(order[len(order)-1]), name)
			}
			order = append(order, name)
		}
	}
	return order
}

// testSupport holds the folders whose packages are no part of the program.
var testSupport = []string{"app/e2e", "proxy/proxytest", "proxy/scenario", "scripts"}

// libraryOwners names the only folder that may import each library.
var libraryOwners = map[string]string{
	"fyne.io/fyne":                  "ui/window",
	"fyne.io/systray":               "ui/tray",
	"github.com/zalando/go-keyring": "app/keychain",
	"github.com/spf13/cobra":        "app/cli",
	"github.com/fsnotify/fsnotify":  "app",
	"github.com/gofrs/flock":        "app",
	"github.com/natefinch/atomic":   "app",
}

// importsByPackage parses the files rather than building them, so that every
// system's code is covered.
func importsByPackage(t *testing.T, root fs.FS) map[string][]string {
	imports := map[string][]string{}
	check(t, fs.WalkDir(root, ".", func(file string, entry fs.DirEntry, err error) error {
		if entry.IsDir() && file != "." && (entry.Name()[0] == '.' || slices.Contains(testSupport, file)) {
			return fs.SkipDir
		}
		if strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") {
			found := imports[path.Dir(file)]
			for _, spec := range must(parser.ParseFile(token.NewFileSet(), file, must(fs.ReadFile(root, file)), parser.ImportsOnly)).Imports {
				found = append(found, must(strconv.Unquote(spec.Path.Value)))
			}
			slices.Sort(found)
			imports[path.Dir(file)] = slices.Compact(found)
		}
		return err
	}))
	return imports
}

func TestImportsRunDownOnly(t *testing.T) {
	root := os.DirFS("..")
	order, imports := packageOrder(root), importsByPackage(t, root)
	for _, pkg := range order {
		if _, exists := imports[pkg]; !exists {
			t.Errorf("docs/architecture.md lists %s, which is not a package", pkg)
		}
	}
	for pkg, list := range imports {
		if !slices.Contains(order, pkg) {
			t.Errorf("add %s to the table in docs/architecture.md, above the packages that it imports", pkg)
			continue
		}
		for _, imported := range list {
			if !mayImport(order, pkg, imported) {
				t.Errorf("%s must not import %s", pkg, imported)
			}
		}
	}
}

func mayImport(order []string, pkg, imported string) bool {
	if own, ok := strings.CutPrefix(imported, "patchbay/"); ok {
		return slices.Index(order, own) > slices.Index(order, pkg)
	}
	for library, owner := range libraryOwners {
		if strings.HasPrefix(imported, library) {
			return pkg == owner || strings.HasPrefix(pkg, owner+"/")
		}
	}
	return true
}
