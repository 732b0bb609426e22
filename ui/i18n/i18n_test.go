package i18n

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fyne.io/fyne/v2/lang"
	"github.com/go-json-experiment/json"

	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
)

// sameInEveryLanguage lists the names and examples that need no translation.
var sameInEveryLanguage = []string{
	"Patchbay", "Codex", "English", "Chat Completions", "Anthropic Messages", "Responses", "Authorization",
	"Cut", "Copy", "Paste", "Select all", "Undo", "Redo", // Fyne's keys for its own menu
}

// sourceTexts reads the string literals under a folder. Those given to T and Count
// are translated. Any other that reads like words for a user is bare.
func sourceTexts(t *testing.T, folder string) (translated, bare []string) {
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err == nil {
			inFile, bareInFile := fileTexts(file)
			translated, bare = append(translated, inFile...), append(bare, bareInFile...)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return translated, bare
}

var readsLikeWords = regexp.MustCompile(`^[A-Z][a-z]+[….?]?$|^[A-Z][a-z']+ [A-Za-z%]|^ ?[a-z]+ [a-z]+ `)

func fileTexts(file *ast.File) (translated, bare []string) {
	seen := map[ast.Node]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		switch name, args := callOf(node); name {
		case "i18n.T":
			translated, seen[args[0]] = append(translated, literalOf(args[0])), true
		case "i18n.Count":
			translated, seen[args[1]], seen[args[2]] = append(translated, literalOf(args[2])), true, true
		case "log.Printf", "fyne.LogError", "errors.New", "exec.CommandContext":
			for _, arg := range args {
				seen[arg] = true
			}
		}
		if text := literalOf(node); !seen[node] && readsLikeWords.MatchString(text) && !slices.Contains(sameInEveryLanguage, text) {
			bare = append(bare, text)
		}
		return true
	})
	return translated, bare
}

func callOf(node ast.Node) (name string, args []ast.Expr) {
	if call, ok := node.(*ast.CallExpr); ok {
		if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
			return fmt.Sprint(selector.X, ".", selector.Sel), call.Args
		}
	}
	return "", nil
}

func literalOf(node ast.Node) string {
	literal, ok := node.(*ast.BasicLit)
	if !ok {
		return ""
	}
	text, _ := strconv.Unquote(literal.Value) // A number gives nothing.
	return text
}

// suppliedTexts lists the words that other packages supply, which the window passes to Lookup.
func suppliedTexts() (texts []string) {
	for _, key := range settings.Keys() {
		texts = append(texts, key.Label, key.Help)
	}
	for _, field := range catalog.Fields() {
		texts = append(texts, field.Label, field.Help)
	}
	for _, preset := range profile.Presets() {
		if preset.Note != "" {
			texts = append(texts, preset.Note)
		}
	}
	return texts
}

func TestEveryStringHasATranslation(t *testing.T) {
	translated, bare := sourceTexts(t, "..")
	for _, text := range bare {
		t.Errorf("%q does not pass through i18n.T", text)
	}
	jargon := regexp.MustCompile(`(?i)\b(wires?|slugs?|half-native)\b`)
	texts := slices.Concat(translated, suppliedTexts())
	slices.Sort(texts)
	for _, text := range slices.Compact(texts) {
		if chinese()[text] == "" {
			t.Errorf("no file in ui/i18n/translations has %q", text)
		}
		if word := jargon.FindString(text + " " + chinese()[text]); word != "" {
			t.Errorf("%q says %q, which users do not know", text, word)
		}
	}
}

func TestTheCheckFindsWordsThatAreNotTranslated(t *testing.T) {
	folder := t.TempDir()
	const source = `package p; func f() { kit.Body(i18n.T("Wrapped %s", "Inner words")); kit.Primary("Save"); i18n.Count(n, "%s cat", "%s cats"); key("gateway") }`
	if err := os.WriteFile(filepath.Join(folder, "p.go"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	translated, bare := sourceTexts(t, folder)
	if !slices.Equal(translated, []string{"Wrapped %s", "%s cats"}) || !slices.Equal(bare, []string{"Inner words", "Save"}) {
		t.Errorf("translated %q, bare %q", translated, bare)
	}
}

// verbsOf returns the verb that a format applies to each of its arguments.
func verbsOf(format string) map[int]string {
	verbs, next := map[int]string{}, 1
	for _, match := range regexp.MustCompile(`%(?:\[(\d)\])?([.\d]*[sdqfv])`).FindAllStringSubmatch(format, -1) {
		if index, err := strconv.Atoi(match[1]); err == nil {
			next = index
		}
		verbs[next] = match[2]
		next++
	}
	return verbs
}

func TestTheFilesAreFynesAndAgree(t *testing.T) {
	if err := lang.AddTranslationsFS(Files, "translations"); err != nil {
		t.Errorf("Fyne cannot read them: %v", err)
	}
	names, _ := fs.Glob(Files, "translations/*")
	for _, name := range names {
		var entries map[string]string
		content, _ := Files.ReadFile(name)
		if err := json.Unmarshal(content, &entries); err != nil || !strings.HasSuffix(name, ".zh.json") {
			t.Errorf("%s must be named AREA.zh.json and hold pairs of strings: %v", name, err)
		}
		for english, translated := range entries {
			if !maps.Equal(verbsOf(english), verbsOf(translated)) {
				t.Errorf("%s: %q does not take the arguments of %q", name, translated, english)
			}
			if other := chinese()[english]; other != translated {
				t.Errorf("%s has %q for %q, and another file has %q", name, translated, english, other)
			}
		}
	}
}

func TestTheSettingOverridesTheSystem(t *testing.T) {
	original := systemIsChinese
	t.Cleanup(func() { systemIsChinese = original })
	for _, c := range []struct {
		setting string
		system  bool
		want    string
	}{{"", false, "1 model"}, {"", true, "1 个模型"}, {"en", true, "1 model"}, {"zh", false, "1 个模型"}} {
		systemIsChinese = func() bool { return c.system }
		Use(c.setting)
		if got := Count(1, "%s model", "%s models"); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
