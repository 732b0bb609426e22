package settings

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample() string { return string(must(os.ReadFile("testdata/v1.toml"))) }

func homeWith(t *testing.T, text string) Home {
	home := Home(t.TempDir())
	if err := os.WriteFile(home.File(), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}

func addGateway(name string) func(*Settings) error {
	return func(s *Settings) error {
		s.Gateways = append(s.Gateways, &Gateway{Name: name, URL: "https://example.com/v1"})
		return nil
	}
}

func TestOpensVersion1(t *testing.T) {
	want := &Settings{
		Version: 1, Listen: "127.0.0.1:18788", Active: "work", AutoReviewModel: "work/small", VisionModel: "local/qwen3.5-vl",
		ShowCodexModels: true, StallLimit: Duration(10 * time.Minute), Search: Search{Provider: "searxng", URL: "http://127.0.0.1:8888"},
		Gateways: []*Gateway{
			{Name: "local", Preset: "ollama", URL: "http://127.0.0.1:11434/v1", Model: "qwen3.5-vl", Models: map[string]Values{"qwen3.5-vl": {"context_window": "32768"}}},
			{
				Name: "work", URL: "https://llm.example.com/v1", Protocol: "chat", Model: "vendor/large:free", AuthHeader: "X-Api-Key", Proxy: "direct",
				Credential: Credential{KeyStored: true, Keychain: "work.abcdefgh@01234567"}, SecretHeaders: []string{"X-Team-Token"},
				Headers: Values{"X-Team": "blue"}, Body: Body{"provider": `{"order":["a"]}`}, Flags: Values{"omit": "temperature"},
				Models: map[string]Values{"small": {}, "vendor/large:free": {"fallback": "local/qwen3.5-vl"}},
			},
		},
	}
	home := homeWith(t, sample())
	for _, stage := range []string{"as stored", "once rewritten"} {
		if diff := cmp.Diff(want, must(home.Load())); diff != "" {
			t.Errorf("%s: %s", stage, diff)
		}
		if err := home.Update(func(*Settings) error { return nil }); err != nil {
			t.Fatal(err)
		}
	}
}

func TestHandEditsReadLikeCleanOnes(t *testing.T) {
	clean := sample()
	want := must(homeWith(t, clean).Load())
	for name, text := range map[string]string{
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"no version":   strings.TrimSpace(strings.Replace(clean, "version = 1", "", 1)),
		"bare values":  strings.NewReplacer(`"127.0.0.1:18788"`, `18788`, `models = true`, `models = "On"`).Replace(clean),
		"as typed": strings.NewReplacer(`"127.0.0.1:18788"`, `"localhost:18788 "`, `"chat"`, `"Chat"`, `"10m"`, `600`,
			`"32768"`, `32768`, `"temperature"`, `["temperature"]`, `'{"order":["a"]}'`, `{ order = ["a"] }`, `active = "work"`, `Active = "Work"`,
			`example.com/v1"`, `example.com/v1/chat/completions"`, `url = "http://127.0.0.1:11434/v1"`, `url = "127.0.0.1:11434"`).Replace(clean),
	} {
		got, err := homeWith(t, text).Load()
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
}

func TestInvalidEditNamesLineAndKeepsLastGood(t *testing.T) {
	for _, c := range []struct{ old, edit, want string }{
		{`"work/small"`, `"work/small`, "line 4: "},
		{`show_codex_models = true`, `show_codex_models = "maybe"`, "line 6"},
		{`127.0.0.1:18788`, `0.0.0.0:18788`, "line 2: listen: 0.0.0.0 is not a loopback address"},
		{`active = "work"`, `active = "office"`, `line 3: active: no gateway is named "office"`},
		{`protocol = "chat"`, `wire = "chat"`, "line 24: gateway.wire is not a setting"},
		{`protocol = "chat"`, `api_key = "planted-secret"`, "keys are never kept in this file"},
		{`protocol = "chat"`, `protocol = "grpc"`, "line 24: gateway work, protocol: "},
		{`"ollama"`, `"olama"`, `line 15: gateway local, preset: unknown preset "olama"`},
		{`X-Team = "blue"`, `Authorization = "planted-secret"`, "line 32: gateway work, headers Authorization: "},
		{`name = "work"`, `name = "LOCAL"`, "line 22: name: there is already a gateway named LOCAL"},
		{`"32768"`, `"lots"`, "line 19: gateway local, models qwen3.5-vl: context_window: "},
		{sample(), "", "is empty; copy"},
		{`version = 1`, "version = 2\nnovelty = true", "newer Patchbay"},
		{`version = 1`, "#" + strings.Repeat("x", maxFileSize), "larger than 4 MiB"},
	} {
		home := homeWith(t, sample())
		home.RememberGood()
		broken := strings.Replace(sample(), c.old, c.edit, 1)
		if err := os.WriteFile(home.File(), []byte(broken), 0o600); err != nil {
			t.Fatal(err)
		}
		s, err := home.Current()
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), home.File()) || strings.Contains(err.Error(), "planted") {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if s.Active != "work" {
			t.Errorf("%s: the last good settings are lost", c.want)
		}
		if home.Update(addGateway("new")) == nil || string(must(os.ReadFile(home.File()))) != broken {
			t.Errorf("%s: the user's edit was overwritten", c.want)
		}
	}
}

func TestUpdateKeepsComments(t *testing.T) {
	home := homeWith(t, strings.NewReplacer(
		"version", "# mine\nversion", `"blue"`, `"blue" # the team`, "[[gateway]]\nname = \"work\"", "# at the office\n[[gateway]]\nname = \"work\"",
		`"direct"`, `"direct" # VPN`).Replace(sample())+"# the end\r\n")
	for range 2 {
		if err := home.Update(func(s *Settings) error {
			s.Gateways = []*Gateway{s.Find("work"), s.Find("local")}
			s.Find("work").Proxy = ""
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	}
	text := string(must(os.ReadFile(home.File())))
	for _, want := range []string{"# mine\nversion", `"blue" # the team` + "\n", "# at the office\n[[gateway]]\nname = \"work\"", "# VPN\n# the end\n"} {
		if strings.Count(text, want) != 1 {
			t.Errorf("want %q once in:\n%s", want, text)
		}
	}
}

func TestUpdateKeepsSymlink(t *testing.T) {
	dotfiles, home := homeWith(t, sample()), Home(t.TempDir())
	if err := os.Symlink(dotfiles.File(), home.File()); err != nil {
		t.Skip(err)
	}
	if err := home.Update(addGateway("new")); err != nil || must(dotfiles.Load()).Find("new") == nil {
		t.Errorf("the link's target did not change: %v", err)
	}
}

func TestRefusedUpdateChangesNothing(t *testing.T) {
	home := homeWith(t, sample())
	field, ok := errors.AsType[*FieldError](home.Update(addGateway("a/b")))
	if !ok || field.Field != "name" || string(must(os.ReadFile(home.File()))) != sample() {
		t.Errorf("got %v", field)
	}
}

func TestTokenIsMadeOnceAndPrivate(t *testing.T) {
	home := Home(filepath.Join(t.TempDir(), "new"))
	tokens := make([]string, 16)
	var all sync.WaitGroup
	for i := range tokens {
		all.Go(func() { tokens[i] = must(home.Token()) })
	}
	all.Wait()
	for _, token := range tokens {
		if token != tokens[0] || len(token) < 26 {
			t.Fatalf("tokens differ or are short: %q", tokens)
		}
	}
	if must(Home(t.TempDir()).Token()) == tokens[0] {
		t.Error("two homes share a token")
	}
	for _, path := range []string{string(home), home.TokenFile()} {
		if mode := must(os.Stat(path)).Mode(); runtime.GOOS != "windows" && mode&0o077 != 0 {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
}

// TestMain doubles as a process that adds gateways without end, and prints the
// name of each once it is saved.
func TestMain(m *testing.M) {
	prefix := os.Getenv("SETTINGS_TEST_WRITER")
	if prefix == "" {
		os.Exit(m.Run())
	}
	for i := 0; ; i++ {
		name := fmt.Sprint(prefix, i)
		if err := must(FindHome()).Update(addGateway(name)); err != nil {
			panic(err)
		}
		fmt.Println(name)
	}
}

func TestKilledRivalWritersLoseNothing(t *testing.T) {
	home := Home(t.TempDir())
	var confirmed sync.Map
	var all sync.WaitGroup
	for lane := range 3 {
		all.Go(func() {
			for round := range 6 {
				writer := exec.Command(must(os.Executable()))
				writer.Env = append(os.Environ(), HomeVariable+"="+string(home), fmt.Sprintf("SETTINGS_TEST_WRITER=g%d-%d-", lane, round))
				names := bufio.NewScanner(must(writer.StdoutPipe()))
				if err := writer.Start(); err != nil || !names.Scan() {
					t.Errorf("the writer saved nothing: %v", err)
					return
				}
				time.AfterFunc(time.Duration(round*700+lane*200)*time.Microsecond, func() { _ = writer.Process.Kill() })
				for more := true; more; more = names.Scan() {
					confirmed.Store(names.Text(), true)
				}
				_ = writer.Wait()
			}
		})
	}
	all.Wait()
	s := must(home.Load())
	for name := range confirmed.Range {
		if s.Find(name.(string)) == nil {
			t.Errorf("%s was saved and then lost", name)
		}
	}
}
