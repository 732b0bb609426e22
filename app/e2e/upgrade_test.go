package e2e

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"patchbay/proxy/gateway"
	"patchbay/proxy/proxytest"
)

// testdata/v0.1.0 is what release 0.1.0 and Codex left after one task. Paths are
// made neutral, and the thread keeps its conversation but not Codex's prompts.
const (
	oldSample = "testdata/v0.1.0"
	oldThread = "01a2d750-d5da-7112-a6ff-1f704e38ac86"
	// oldOrigin marks the thread's reasoning as that of the sample's gateway "work".
	oldOrigin = "412657a1e103"
)

// replaceInFiles edits every file under the folders.
func replaceInFiles(t *testing.T, replace func(string) string, folders ...string) {
	for _, folder := range folders {
		check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := os.ReadFile(path)
			return errors.Join(err, os.WriteFile(path, []byte(replace(string(text))), 0o600))
		}))
	}
}

// installOldSample moves the sample into this home, and to the addresses of the test's servers.
func (h *home) installOldSample(work, spare *proxytest.Gateway) {
	check(h.t, os.RemoveAll(h.data))
	check(h.t, os.CopyFS(h.dir, os.DirFS(oldSample)))
	check(h.t, os.Chmod(filepath.Join(h.data, "token"), 0o600))
	origin := sha256.Sum256([]byte(work.URL + "\nlarge"))
	replaceInFiles(h.t, strings.NewReplacer(
		"/home/you", h.dir, "/usr/bin/patchbay", h.program, "127.0.0.1:25500", h.address,
		"http://127.0.0.1:40697", gateway.Origin(work.URL), "http://127.0.0.1:34419", gateway.Origin(spare.URL),
		oldOrigin, fmt.Sprintf("%x", origin[:6]),
		"2027-01-03T16:52:09Z", time.Now().Add(time.Hour).UTC().Format(time.RFC3339), // when the lesson expires
	).Replace, h.data, h.codex)
}

// signAgain makes the sample's signatures those of the gateway that received the request.
func signAgain(received *proxytest.Request) func(string) string {
	signature := regexp.MustCompile(`:thinking::[^"]+`)
	return func(text string) string {
		thoughts := []string{"The note comes first.", "It says apricot."}
		return signature.ReplaceAllStringFunc(text, func(string) string {
			signed := ":thinking::" + received.Sign(thoughts[0])
			thoughts = thoughts[1:]
			return signed
		})
	}
}

func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	work := proxytest.Start(t, &proxytest.Gateway{Key: gatewayKey, Models: []proxytest.Model{{ID: "large", Window: 200_000}}})
	spare := proxytest.Start(t, &proxytest.Gateway{
		Key: gatewayKey, Models: []proxytest.Model{{ID: "small", Window: 64_000}}, Dialect: proxytest.Dialect{Rules: []proxytest.Rule{proxytest.NoFields("temperature")}},
	})
	h.installOldSample(work, spare)
	read := func(path ...string) string {
		text, err := os.ReadFile(filepath.Join(path...))
		check(t, err)
		return string(text)
	}
	settings, config := read(h.data, "settings.toml"), read(h.codex, "config.toml")

	wantEqual(t, "token", h.run("token"), read(oldSample, "patchbay", "token"))
	wantIn(t, "settings", h.run("set", "--json"), `"stall_limit": "3m"`, `"auto_review_model": "spare/small"`)
	wantIn(t, "a model's edits", h.run("model", "show", "work/large"), "spare/small", "200000")
	wantIn(t, "usage", h.run("usage", "--csv"), "2027-01-02,work,large,2,0,9387,2000,0,46,,0.2131,0.028851,", "2027-01-02,spare,small,1,0,2,")
	h.serve()
	wantIn(t, "status", h.run("status", "--json"), `"condition": "ready"`, `"active": "work/large"`)
	h.client().call(http.MethodPost, "/v1/responses", `{"model":"spare/small","input":"Hello","temperature":1}`)
	wantEqual(t, "refusals in spite of the lesson", len(spare.Refusals()), 0)
	wantEqual(t, "header", spare.Last().Header.Get("X-Team"), "blue")

	h.client().ask("patchbay")
	replaceInFiles(t, signAgain(work.Last()), filepath.Join(h.codex, "sessions"))
	c := &codex{h, codexProgram(t, currentCodex)}
	wantEqual(t, "answer", c.exec("resume", oldThread, "Say it again.").answer(), "ok")
	resumed := work.Last()
	wantEqual(t, "refusals", len(work.Refusals()), 0)
	wantEqual(t, "the conversation", resumed.Says("Find the word.") && resumed.Says("The word is apricot."), true)
	wantIn(t, "results", results(resumed), "apricot")
	wantEqual(t, "signed reasoning", thoughts(resumed), "The note comes first.It says apricot.")
	wantEqual(t, "an edited window", c.windows()["spare/small"], 48_000)

	wantEqual(t, "the settings after use", read(h.data, "settings.toml"), settings)
	wantEqual(t, "Codex's configuration after use", read(h.codex, "config.toml"), config)
	h.run("codex", "restore", "--purge")
	restored := read(h.codex, "config.toml")
	wantIn(t, "the restored configuration", restored, "model = \"gpt-5.5\" # my usual\nmodel_reasoning_effort = \"high\"\n")
	wantEqual(t, "a trace of Patchbay", strings.Contains(restored, "patchbay"), false)
}
