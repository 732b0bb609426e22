package codexconfig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"patchbay/app/codexconfig/internal/splice"
)

func TestRestoreKeepsLaterEditsAndOurTable(t *testing.T) {
	c := setUp(t, sample(t))
	must(t, c.Configure)
	const later = "\n[projects.\"/src\"]\ntrust_level = \"trusted\"\n"
	put(t, c.Path(), get(t, c.Path())+later)
	userSets(t, c, modelKey, `"local/qwen/coder:7b"`) // as /model does

	must(t, c.Restore)
	if status := must(t, c.Status); status.Configured || !status.HasProvider || status.Provider != "Azure Zürich" {
		t.Errorf("status = %+v", status)
	}
	if !c.bypassesProxy(get(t, c.envPath())) {
		t.Error("a system proxy would now receive the threads made with Patchbay")
	}
	if must(t, c.Restore) {
		t.Error("a second Restore changed something")
	}
	must(t, c.Purge)
	wantFile(t, c.Path(), sample(t)+later)
	wantFile(t, c.envPath(), absent)
}

func TestAHandWrittenProviderWithOurIDComesBack(t *testing.T) {
	const original = "model = 'local/coder'\nmodel_provider = 'patchbay'\n\n[model_providers.patchbay]\nname = 'mine'\nenv_key = 'TOKEN'\n"
	c := setUp(t, original)
	for _, undo := range []func() (bool, error){c.Restore, c.Purge} {
		must(t, c.Configure)
		must(t, c.Configure)
		for range 2 {
			must(t, undo)
			wantFile(t, c.Path(), original)
			wantFile(t, c.envPath(), absent)
		}
	}
}

func TestRestoreKeepsTheUsersOwnChoices(t *testing.T) {
	c := setUp(t, sample(t))
	must(t, c.Configure)
	userSets(t, c, providerKey, `"router"`)
	userSets(t, c, modelKey, `"vendor/model"`)
	userSets(t, c, catalogKey, `"newer.json"`)
	for range 2 { // the second time, they are the originals
		must(t, c.Restore)
		if got := values(t, c); got["model"] != "vendor/model" || got["model_provider"] != "router" || got["model_catalog_json"] != "newer.json" {
			t.Fatalf("values = %v", got)
		}
		must(t, c.Configure)
	}
}

func TestOurValuesNeverBecomeTheOriginal(t *testing.T) {
	c := setUp(t, "a = 1\n")
	must(t, c.Configure)
	userSets(t, c, modelKey, `"local/coder"`)
	check(t, os.RemoveAll(c.DataDir)) // the record is lost
	must(t, c.Configure)
	must(t, c.Purge)
	wantFile(t, c.Path(), "a = 1\n")
}

func TestUndoingWithoutConfigureTouchesNothing(t *testing.T) {
	for _, config := range []string{absent, "", sample(t), "[model_providers.patchbay]\nname = 'mine'\n"} {
		c := setUp(t, config)
		check(t, c.Mend())
		if must(t, c.Purge) {
			t.Errorf("Purge changed %q", config)
		}
		wantFile(t, c.Path(), config)
	}
}

func TestEachCodexHomeHasItsOwnOriginal(t *testing.T) {
	first, second := setUp(t, "model = 'one'"), setUp(t, "model = 'two'")
	second.DataDir = first.DataDir
	must(t, first.Configure)
	must(t, second.Configure)
	if others := first.OtherHomes(); len(others) != 1 || others[0] != second.recordKey() {
		t.Errorf("other homes = %v", others)
	}
	must(t, first.Purge)
	must(t, second.Purge)
	wantFile(t, first.Path(), "model = 'one'")
	wantFile(t, second.Path(), "model = 'two'")
}

func TestSecondPatchbayInheritsTheOriginal(t *testing.T) {
	first := setUp(t, sample(t))
	second := first
	second.DataDir = t.TempDir()
	must(t, first.Configure)
	must(t, second.Configure)
	check(t, os.RemoveAll(first.DataDir))
	must(t, first.Purge)
	wantFile(t, first.Path(), sample(t))
}

func TestUninstallPurgesWhatDependsOnThisBinary(t *testing.T) {
	c, elsewhere, otherCopy := setUp(t, sample(t)), setUp(t, "a = 1"), setUp(t, "")
	elsewhere.DataDir, otherCopy.DataDir, otherCopy.Binary = c.DataDir, c.DataDir, "/other/patchbay"
	for _, config := range []Config{c, elsewhere, otherCopy} {
		must(t, config.Configure)
	}
	check(t, c.Uninstall())
	wantFile(t, c.Path(), sample(t))
	wantFile(t, elsewhere.Path(), "a = 1")
	if !must(t, otherCopy.Status).Configured {
		t.Error("another copy lost its Codex")
	}
}

func TestStoredRecord(t *testing.T) {
	c := setUp(t, "model = \"patchbay\"\nmodel_provider = \"patchbay\"\n")
	path := filepath.Join(c.DataDir, "codex-restore.json")
	stored := strings.Replace(get(t, "testdata/codex-restore-v1.json"), `"CODEX_HOME"`, splice.Format(c.recordKey()), 1)

	for text, cause := range map[string]string{strings.Replace(stored, ": 1,", ": 3,", 1): "newer Patchbay", stored[:30]: "damaged"} {
		put(t, path, text)
		if _, err := c.Configure(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("error = %v, want %q", err, cause)
		}
		wantFile(t, path, text)
	}
	put(t, path, stored)
	must(t, c.Restore)
	wantFile(t, c.Path(), "model = 'gpt-5.5'\nmodel_provider = \"azure\"\n")
}

func TestStoredRecordsAndTheEffort(t *testing.T) {
	for _, test := range []struct{ version, effort, want string }{
		{"1", "none", ""}, {"1", "low", "model_reasoning_effort = 'low'\n"}, {"2", "low", "model_reasoning_effort = 'high'\n"},
	} {
		c := setUp(t, "model = 'a/b'\nmodel_provider = 'patchbay'\nmodel_reasoning_effort = '"+test.effort+"'\n")
		stored := get(t, "testdata/codex-restore-v"+test.version+".json")
		put(t, filepath.Join(c.DataDir, "codex-restore.json"), strings.Replace(stored, `"CODEX_HOME"`, splice.Format(c.recordKey()), 1))
		must(t, c.Restore)
		wantFile(t, c.Path(), "model = 'gpt-5.5'\nmodel_provider = \"azure\"\n"+test.want)
	}
}

func TestRestoreUndoesOnlyAnEffortChosenForOurModel(t *testing.T) {
	for _, original := range []string{"model = 'gpt'\n", "model = 'gpt'\nmodel_reasoning_effort = 'xhigh' # mine\n"} {
		c := setUp(t, original)
		must(t, c.Configure)
		userSets(t, c, modelKey, `"local/coder"`)
		userSets(t, c, effortKey, `"none"`)
		must(t, c.Configure)
		must(t, c.Purge)
		wantFile(t, c.Path(), original)

		must(t, c.Configure)
		userSets(t, c, modelKey, `"another"`)
		userSets(t, c, effortKey, `"low"`)
		must(t, c.Restore)
		if effort := values(t, c).Text(effortKey); effort != "low" {
			t.Errorf("the effort for the user's own model became %q", effort)
		}
	}
}

func TestPurgeKeepsEveryLineEndOfTheEnvFile(t *testing.T) {
	for _, env := range []string{"A=1\r", "A=1\rB=2\r", "A=1\nB=2\r", "A=1\r\nB=2\r", "A=1\r\nB=2", "A=1\r\n", "A=1\nB=2\r\n", "A=1", "\r"} {
		c := setUp(t, absent)
		put(t, c.envPath(), env)
		must(t, c.Configure)
		must(t, c.Purge)
		wantFile(t, c.envPath(), env)
	}
}

func TestUnpin(t *testing.T) {
	c := setUp(t, "model = 'vendor/model'\n")
	if was := must(t, c.Unpin); was != "" {
		t.Errorf("unpinned %q of another provider", was)
	}
	must(t, c.Configure)
	configured := get(t, c.Path())
	userSets(t, c, modelKey, `"local/coder"`)
	if status, was := must(t, c.Status), must(t, c.Unpin); status.Pinned != "local/coder" || was != "local/coder" {
		t.Errorf("pinned %q, unpinned %q", status.Pinned, was)
	}
	wantFile(t, c.Path(), configured)
}

func TestUnpinUndoesOnlyTheEffortNoneThatCameWithThePin(t *testing.T) {
	for _, test := range []struct{ before, picked, want string }{
		{"", "none", ""},
		{"high", "none", "high"},
		{"none", "none", "none"},
		{"high", "low", "low"},
	} {
		original := "model = 'vendor/model'\n"
		if test.before != "" {
			original += "model_reasoning_effort = '" + test.before + "'\n"
		}
		c := setUp(t, original)
		must(t, c.Configure)
		userSets(t, c, modelKey, `"local/coder"`)
		userSets(t, c, effortKey, `"`+test.picked+`"`)
		must(t, c.Unpin)
		values, err := readValues(c.Path())
		check(t, err)
		if got := values.Text(effortKey); got != test.want || values.Text(modelKey) != ID {
			t.Errorf("%+v: the effort is %q and the model %q", test, got, values.Text(modelKey))
		}
	}
}

func TestMendFollowsBinaryAndAddress(t *testing.T) {
	c := setUp(t, sample(t))
	must(t, c.Configure)
	userSets(t, c, tableKey.With("auth", "timeout_ms"), "30000")
	userSets(t, c, tableKey.With("stream_idle_timeout_ms"), "900000")
	before := get(t, c.Path())

	stranger := c
	stranger.DataDir, stranger.Binary = t.TempDir(), "/other/patchbay"
	put(t, filepath.Join(stranger.DataDir, "codex-restore.json"), get(t, filepath.Join(c.DataDir, "codex-restore.json")))
	check(t, stranger.Mend())
	wantFile(t, c.Path(), before)

	c.Binary, c.Address = "/new/patchbay", "[::1]:9000"
	if !must(t, c.Status).Stale {
		t.Error("not stale after a move")
	}
	atLogin := c // started without the shell's CODEX_HOME
	atLogin.CodexHome = t.TempDir()
	check(t, atLogin.Mend())
	wantFile(t, c.Path(), strings.NewReplacer("/usr/bin/", "/new/", "127.0.0.1:8788", "[::1]:9000").Replace(before))
	if hazards := c.Hazards(); hazards != nil || must(t, c.Status).Stale {
		t.Errorf("after Mend: %+v, %+v", must(t, c.Status), hazards)
	}
}

// Formatters and dotfile managers respell our table.
func TestOurTableInOtherSpellings(t *testing.T) {
	for _, spelling := range []string{
		"model_providers.patchbay.auth.args = ARGS\n",
		"[model_providers]\npatchbay = { auth = { args = ARGS }, base_url = 'old' }\n",
		"model_providers = { patchbay = { 'auth'.args = ARGS }, other = {} }\n",
		"[ 'model_providers' . \"patchbay\" . auth ] # ours\nargs = ARGS\n",
	} {
		c := setUp(t, strings.Replace(spelling, "ARGS", `["token"]`, 1))
		must(t, c.Configure)
		if status := must(t, c.Status); !status.Configured || status.Stale {
			t.Errorf("%+v:\n%s", status, get(t, c.Path()))
		}
		must(t, c.Purge)
		if strings.Contains(get(t, c.Path()), ID) {
			t.Errorf("left after Purge:\n%s", get(t, c.Path()))
		}
	}
}
