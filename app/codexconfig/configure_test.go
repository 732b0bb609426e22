package codexconfig

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"patchbay/app/codexconfig/internal/splice"
)

func TestConfigureChangesOnlyOurKeys(t *testing.T) {
	c := setUp(t, sample(t))
	cache, login := filepath.Join(c.CodexHome, "models_cache.json"), filepath.Join(c.CodexHome, "auth.json")
	put(t, cache, "{}")
	put(t, login, "login")

	result := must(t, c.Configure)

	wantFile(t, c.Path(), strings.NewReplacer(
		`"gpt-5.5"`, `"patchbay"`, `'azure'`, `"patchbay"`, "model_catalog_json", catalogMarker+"model_catalog_json",
	).Replace(sample(t))+`
[model_providers.patchbay]
name = "Patchbay"
base_url = "http://127.0.0.1:8788/v1"
model_catalog_url = "http://127.0.0.1:8788/v1/models"

[model_providers.patchbay.auth]
command = "/usr/bin/patchbay"
args = ["token", "--start", "--home", `+splice.Format(c.DataDir)+`, "--address", "127.0.0.1:8788"]
timeout_ms = 10000
refresh_interval_ms = 15000
`)
	wantFile(t, result.Backup, sample(t))
	wantFile(t, cache, absent)
	wantFile(t, login, "login")
	if !result.Changed || !strings.Contains(strings.Join(result.Notes, " "), "codex fork") {
		t.Errorf("result = %+v", result)
	}
	want := Status{Path: c.Path(), Configured: true, HasProvider: true, Provider: "Patchbay", Previous: "Azure Zürich"}
	if diff := cmp.Diff(want, must(t, c.Status)); diff != "" {
		t.Error(diff)
	}
	if again := must(t, c.Configure); !cmp.Equal(again, Result{}) {
		t.Errorf("second Configure = %+v", again)
	}
}

func TestDiffWritesNothingAndQuotesNoNeighbour(t *testing.T) {
	original := strings.TrimSuffix(sample(t), "\n")
	c := setUp(t, original)
	diff := must(t, c.Diff)
	for _, line := range []string{"-model_provider = 'azure'", `+model_provider = "patchbay"`, "@@ -13,0 +14,11 @@", "+NO_PROXY="} {
		if !strings.Contains(diff, "\n"+line) {
			t.Errorf("diff lacks %q:\n%s", line, diff)
		}
	}
	if strings.Contains(diff, "planted-secret") {
		t.Errorf("diff shows a secret:\n%s", diff)
	}
	wantFile(t, c.Path(), original)
	wantFile(t, c.envPath(), absent)
	must(t, c.Configure)
	if diff := must(t, c.Diff); diff != "" {
		t.Errorf("diff after Configure:\n%s", diff)
	}
}

func TestRefusedFilesAreLeftAlone(t *testing.T) {
	for name, test := range map[string]struct{ config, env, cause string }{
		"syntax":         {config: "a = 1\r\n\r\nmodel = gpt\r\n", cause: "line 3"},
		"duplicate":      {config: "model = 'a'\nmodel = 'b'\n", cause: "line 2"},
		"reopened table": {config: "a = {x = 1}\n[a.b]\n", cause: "line 2"},
		"Latin-1":        {config: "a = 1\n# caf\xe9\n", cause: "line 2"},
		"UTF-16":         {config: "\xff\xfea\x00=\x001\x00", cause: "UTF-8"},
		"UTF-16 .env":    {env: "\xff\xfeA\x00=\x001\x00", cause: ".env"},
		"odd shape":      {config: "model_providers = 3\n", cause: "model_providers"},
		"array of table": {config: "[[model_providers]]\n", cause: "model_providers"},
		"inline rival":   {config: "\nmodel_providers = {patchbay = {name = 'x'}}", cause: "line 2"},
		"huge":           {config: strings.Repeat("\n", maxFileSize+1), cause: "4 MiB"},
		"deep":           {config: "a = " + strings.Repeat("[", 50_000), cause: "line 1"},
	} {
		t.Run(name, func(t *testing.T) {
			c := setUp(t, test.config)
			put(t, c.envPath(), test.env)
			if _, err := c.Configure(); err == nil || !strings.Contains(err.Error(), test.cause) {
				t.Errorf("error = %v, want it to name %q", err, test.cause)
			}
			if get(t, c.Path()) != test.config || get(t, c.envPath()) != test.env {
				t.Error("a file changed")
			}
		})
	}
}

func TestLinkAndModeSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege, and there are no modes")
	}
	c := setUp(t, absent)
	target := filepath.Join(c.CodexHome, "dotfiles", "codex.toml")
	check(t, os.Symlink(filepath.Join("dotfiles", "codex.toml"), c.Path()))
	must(t, c.Configure) // through a link that dangles
	must(t, c.Purge)
	wantFile(t, target, absent)

	put(t, target, sample(t))
	check(t, os.Chmod(target, 0o640))
	must(t, c.Configure)
	info, err := os.Stat(target)
	check(t, err)
	if _, err := os.Readlink(c.Path()); err != nil || info.Mode() != 0o640 || !strings.Contains(get(t, target), ID) {
		t.Errorf("link: %v, mode: %v, text:\n%s", err, info.Mode(), get(t, target))
	}
}

func TestAwkwardPathsStayText(t *testing.T) {
	c := setUp(t, "")
	c.Binary = "C:\\Users\\Zoë \"Z\" O'Neil\\\n[x]\t\x7f\\patchbayw.exe"
	must(t, c.Configure)
	if got := values(t, c).Text(commandKey); got != c.Binary {
		t.Errorf("command = %q", got)
	}
}

func TestSnippetAndArgsSayWhatConfigureWrites(t *testing.T) {
	c := setUp(t, absent)
	must(t, c.Configure)
	wantFile(t, c.Path(), c.Snippet(Extras{}))

	snippet := must(t, splice.New(c.Snippet(Extras{Tavily: true})).Decode)
	overrides := strings.ReplaceAll(strings.Join(c.Args(Extras{Tavily: true}), "\n"), "-c\n", "")
	if diff := cmp.Diff(snippet, must(t, splice.New(overrides).Decode)); diff != "" {
		t.Error(diff)
	}
	if snippet["web_search"] != "disabled" || snippet.Text(splice.Key{"mcp_servers", "tavily", "bearer_token_env_var"}) != "TAVILY_API_KEY" {
		t.Errorf("snippet = %v", snippet)
	}
}

func TestRunArgsGatherOverridesInFront(t *testing.T) {
	got := inMemory.RunArgs(Extras{}, strings.Fields("exec -c a=1 --json --config=b=2 resume -cc=3 --cd x=y -- -c d=4"))
	want := append(inMemory.Args(Extras{}), strings.Fields("-c a=1 --config=b=2 -cc=3 exec --json resume --cd x=y -- -c d=4")...)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoProxyIsMergedAndUndone(t *testing.T) {
	const line = `NO_PROXY="127.0.0.1,${NO_PROXY},${no_proxy}" # added by Patchbay`
	for before, after := range map[string]string{
		absent:                         line + "\n",
		"":                             line + "\n",
		"A=1":                          "A=1\n" + line,
		"\ufeffNO_PROXY=corp.test\r\n": "\ufeffNO_PROXY=corp.test\r\n" + line + "\r\n",
		"NO_PROXY=127.0.0.10\n":        "NO_PROXY=127.0.0.10\n" + line + "\n",
		"# NO_PROXY=127.0.0.1\n":       "# NO_PROXY=127.0.0.1\n" + line + "\n",

		"export NO_PROXY = 'a, 127.0.0.1'\n": "export NO_PROXY = 'a, 127.0.0.1'\n",
	} {
		c := setUp(t, "")
		if before != absent {
			put(t, c.envPath(), before)
		}
		must(t, c.Configure)
		must(t, c.Configure)
		wantFile(t, c.envPath(), after)
		must(t, c.Purge)
		wantFile(t, c.envPath(), before)
	}
}

func TestTransientPathsOfMacOS(t *testing.T) {
	readOnly := func(path string) bool { return strings.HasPrefix(path, "/Volumes/Patchbay/") }
	for folder, want := range map[string]bool{
		"/Volumes/Patchbay": true,
		"/private/var/folders/x/T/AppTranslocation/1A/d": true,
		"/Volumes/External/Applications":                 false,
		"/Applications":                                  false,
	} {
		if got := isTransient(folder+"/Patchbay.app/Contents/MacOS/patchbay", readOnly); got != want {
			t.Errorf("%s: transient = %v", folder, got)
		}
	}
}

func BenchmarkConfigureAndPurge(b *testing.B) {
	var text strings.Builder
	for i := range 2000 {
		text.WriteString("[projects." + splice.Format("/src/"+splice.Format(i)) + "]\ntrust_level = \"trusted\"\n\n")
	}
	c := setUp(b, text.String())
	for b.Loop() {
		must(b, c.Configure)
		must(b, c.Purge)
	}
}
