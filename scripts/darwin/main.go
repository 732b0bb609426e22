// Darwin checks the macOS desktop build on a system that cannot compile it. It
// type-checks Patchbay's Go for darwin with cgo on, and has clang check its
// Objective-C against the declarations in Cocoa/Cocoa.h. Run it from the root.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// listedPackage is what `go list` says of a package.
type listedPackage struct {
	ImportPath, Dir           string
	GoFiles, CgoFiles, MFiles []string
	ImportMap                 map[string]string
}

func (p listedPackage) isOurs() bool { return strings.HasPrefix(p.ImportPath, "patchbay/") }

func main() {
	log.SetFlags(0)
	if err := checkProgram(); err != nil {
		log.Fatal(err)
	}
}

func checkProgram() error {
	list := exec.Command("go", "list", "-tags=", "-deps", "-json", "./app/cmd/patchbay")
	list.Env, list.Stderr = append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=1"), os.Stderr
	listing, err := list.Output()
	if err != nil {
		return err
	}
	c := checker{files: token.NewFileSet(), done: map[string]*types.Package{"unsafe": types.Unsafe}}
	// Each package is listed after those that it imports.
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var p listedPackage
		if err := decoder.Decode(&p); err != nil {
			return err
		}
		if err := c.check(p); err != nil {
			return err
		}
	}
	return nil
}

type checker struct {
	files *token.FileSet
	done  map[string]*types.Package
}

// check reads only the declarations of other people's packages, whose C needs Apple's SDK.
func (c checker) check(p listedPackage) error {
	if c.done[p.ImportPath] != nil {
		return nil
	}
	paths := inFolder(p.Dir, slices.Concat(p.GoFiles, p.CgoFiles))
	if p.isOurs() && len(p.CgoFiles) > 0 {
		scratch, err := os.MkdirTemp("", "patchbay-cgo")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		if err := checkC(p, scratch); err != nil {
			return err
		}
		generated, _ := filepath.Glob(filepath.Join(scratch, "*.go"))
		paths = append(inFolder(p.Dir, p.GoFiles), generated...)
	}
	var parsed []*ast.File
	for _, path := range paths {
		file, err := parser.ParseFile(c.files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		parsed = append(parsed, file)
	}
	var failures []error
	config := types.Config{
		Importer: importer{c.done, p.ImportMap}, FakeImportC: true, IgnoreFuncBodies: !p.isOurs(),
		Error: func(err error) { failures = append(failures, err) },
	}
	c.done[p.ImportPath], _ = config.Check(p.ImportPath, c.files, parsed, nil)
	if !p.isOurs() {
		return nil
	}
	return errors.Join(failures...)
}

// checkC has cgo write its Go and its header into scratch, and checks the Objective-C against that header.
func checkC(p listedPackage, scratch string) error {
	cgo := exec.Command("go", append([]string{"tool", "cgo", "-objdir", scratch, "-srcdir", p.Dir, "--"}, p.CgoFiles...)...)
	cgo.Env = append(os.Environ(), "CC=clang")
	commands := []*exec.Cmd{cgo}
	for _, source := range inFolder(p.Dir, p.MFiles) {
		commands = append(commands, exec.Command("clang", "-fsyntax-only", "-fblocks", "-fobjc-runtime=macosx",
			"-Wall", "-Wundeclared-selector", "-Werror", "-I", scratch, "-I", "scripts/darwin", source))
	}
	for _, command := range commands {
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", command, err, output)
		}
	}
	return nil
}

func inFolder(folder string, names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

type importer struct {
	done     map[string]*types.Package
	vendored map[string]string
}

func (i importer) Import(path string) (*types.Package, error) {
	if vendored, ok := i.vendored[path]; ok {
		path = vendored
	}
	if p := i.done[path]; p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("%s is not listed", path)
}
