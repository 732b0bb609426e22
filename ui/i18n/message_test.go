package i18n

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestMessagesKeepTheirNamesAndAGatewaysOwnWords(t *testing.T) {
	Use("zh")
	for english, want := range map[string]string{
		"work needs a key.":                         "work 需要密钥。",
		"Saved, but the key is not valid text.":     "已保存，但密钥不是有效的文本。",
		"split one call of 100%s into 2":            "把对 100%s 的一次调用拆成了 2 次",
		"You exceeded your current quota, retry it": "You exceeded your current quota, retry it",
	} {
		if got := Message(english); got != want {
			t.Errorf("Message(%q) = %q, want %q", english, got, want)
		}
	}
}

// programText returns the Go source of the packages that word messages.
func programText(t *testing.T) string {
	var text strings.Builder
	for _, folder := range []string{"../../app", "../../proxy"} {
		err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "e2e" {
				return fs.SkipDir
			}
			if err == nil && strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				var source []byte
				source, err = os.ReadFile(path)
				text.Write(source)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return text.String()
}

func TestMessagesFollowTheProgram(t *testing.T) {
	Use("zh")
	program := programText(t)
	for _, template := range messageTemplates() {
		// A message may be put together from several literals, so one clause of it is enough.
		clauses := strings.FieldsFunc(strings.Join(template.pieces, ":"), func(r rune) bool { return strings.ContainsRune(".:;`", r) })
		longest := slices.MaxFunc(clauses, func(a, b string) int { return len(a) - len(b) })
		if !strings.Contains(program, strings.Trim(longest, ` "()`)) {
			t.Errorf("the program no longer says %q", strings.Join(template.pieces, "%s"))
		}
	}
	verb := regexp.MustCompile(`%[.\d]*[a-z]`)
	for _, note := range regexp.MustCompile(`notes\.(?:add|advise)\([^"\n]*"(.+? .+?)"[,)]`).FindAllStringSubmatch(program, -1) {
		if text := verb.ReplaceAllString(note[1], "X"); Message(text) == text {
			t.Errorf("%s lacks the note %q", messagesFile, note[1])
		}
	}
}
