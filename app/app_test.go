package app

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/zalando/go-keyring"

	"patchbay/app/editor"
	"patchbay/app/product"
	"patchbay/app/remedy"
	"patchbay/app/settings"
	"patchbay/proxy/proxytest"
)

const plantedKey = "sk-planted-0123456789"

func TestMain(m *testing.M) {
	// Nothing here may reach the user's own keychain or Codex.
	keyring.MockInit()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), plantedKey) {
		t.Errorf("got error %v, want one with %q and no key", err, want)
	}
}

func wantField(t *testing.T, err error, field, want string) {
	t.Helper()
	wantError(t, err, want)
	if fault, ok := errors.AsType[*settings.FieldError](err); !ok || fault.Field != field {
		t.Errorf("%v is not about the field %s", err, field)
	}
}

func wantRemedy(t *testing.T, err error, want remedy.Remedy) {
	t.Helper()
	if got := remedy.Of(err); got != want {
		t.Errorf("%v has the remedy %+v, want %+v", err, got, want)
	}
}

func eventually(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !ready(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func occupy(t *testing.T) net.Listener {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	return listener
}

func freeAddress(t *testing.T) string {
	listener := occupy(t)
	listener.Close()
	return listener.Addr().String()
}

func newApp(t *testing.T) *App {
	t.Setenv("CODEX_HOME", t.TempDir())
	a := New(settings.Home(t.TempDir()))
	must(a.Editor.Set(t.Context(), "listen", freeAddress(t)))
	return a
}

// add starts a gateway and adds it, with its key if it has one.
func add(t *testing.T, a *App, name string, g *proxytest.Gateway) *proxytest.Gateway {
	t.Helper()
	proxytest.Start(t, g)
	notes, err := a.Editor.AddGateway(t.Context(), settings.Gateway{Name: name, URL: g.URL, Protocol: "chat"}, editor.Secrets{Key: g.Key})
	if err != nil || notes != nil {
		t.Fatal(notes, err)
	}
	return g
}

func listing(ids ...string) *proxytest.Gateway {
	g := &proxytest.Gateway{}
	for _, id := range ids {
		g.Models = append(g.Models, proxytest.Model{ID: id, Window: 100_000})
	}
	return g
}

func wantInNoFile(t *testing.T, a *App, secret string) {
	t.Helper()
	check(t, filepath.WalkDir(string(a.Home), func(path string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), secret) {
			t.Errorf("%s holds a secret", path)
		}
		return err
	}))
}

func TestNameAndVersionAreThoseOfFyneApp(t *testing.T) {
	var file struct {
		Details struct{ Name, Version string }
	}
	must(toml.DecodeFile("../FyneApp.toml", &file))
	if file.Details.Name != product.Name || file.Details.Version != product.Version {
		t.Errorf("FyneApp.toml says %+v; make the constants in package product match", file.Details)
	}
}

func TestOpensVersion1Data(t *testing.T) {
	a := New(settings.Home(t.TempDir()))
	check(t, os.CopyFS(string(a.Home), os.DirFS("testdata/v1")))
	state := a.Store.State()
	check(t, errors.Join(state.SettingsErr, state.DataErr))
	if m := state.Catalog.Active(); m == nil || m.Slug != "work/large" || m.ContextWindow != 200_000 || !m.Listed {
		t.Errorf("active model: %+v", m)
	}
	if token := must(a.Home.Token()); token != "pb1_SAMPLESAMPLESAMPLESAMPLE23" {
		t.Errorf("the token became %s", token)
	}
	if found := state.Gateways["work"].Encodings.Load("https://llm.example.com/v1/chat/completions"); found.Name != "gzip" {
		t.Errorf("the stored encoding became %+v", found)
	}
	if len(state.Lessons) != 1 || state.Lessons[0].Value != "temperature" {
		t.Errorf("want the one lesson that has not expired, got %+v", state.Lessons)
	}
}

func TestNewerDataIsRefusedAndDamagedDataReplaced(t *testing.T) {
	a := newApp(t)
	add(t, a, "work", listing("m"))
	path, newer := a.Store.ModelsFile(), `{"version":2,"data":[]}`
	check(t, os.WriteFile(path, []byte(newer), 0o600))
	wantError(t, a.Store.State().DataErr, "newer Patchbay")
	wantError(t, a.Editor.Discover(t.Context(), "work"), "newer Patchbay")
	if string(must(os.ReadFile(path))) != newer {
		t.Error("the newer file was overwritten")
	}
	check(t, os.WriteFile(path, []byte(`{"version":1,"da`), 0o600))
	check(t, a.Editor.Discover(t.Context(), "work"))
	if !a.Store.State().Catalog.Active().Listed {
		t.Error("the damaged file was not replaced")
	}
}
