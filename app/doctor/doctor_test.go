//go:build unix

package doctor

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"patchbay/app"
	"patchbay/app/codexconfig"
	"patchbay/app/settings"
	"patchbay/proxy/proxytest"
)

// setup is a stopped Patchbay with one working gateway and a configured Codex.
type setup struct {
	*testing.T
	app   *app.App
	codex codexconfig.Config
	bin   string
}

func newSetup(t *testing.T) *setup {
	keyring.MockInit()
	p := &setup{T: t, app: app.New(settings.Home(t.TempDir())), bin: t.TempDir()}
	t.Setenv("CODEX_HOME", t.TempDir())
	t.Setenv("PATH", p.bin)
	t.Setenv("GATEWAY_KEY", "right")
	p.installCodex("codex-cli 0.177.4")
	gateway := proxytest.Start(t, &proxytest.Gateway{Key: "right"})
	p.update(func(s *settings.Settings) {
		s.Listen = closedAddress()
		s.Gateways = []*settings.Gateway{{Name: "main", URL: gateway.URL, Credential: settings.Credential{KeyEnv: "GATEWAY_KEY"}}}
	})
	p.configure()
	return p
}

func closedAddress() string {
	server := httptest.NewServer(nil)
	server.Close()
	return server.Listener.Addr().String()
}

func (p *setup) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *setup) configure() {
	p.check(examination{app: p.app}.configure(p.Context()))
	p.codex, _ = p.app.Codex()
}

func (p *setup) update(edit func(*settings.Settings)) {
	p.check(p.app.Home.Update(func(s *settings.Settings) error { edit(s); return nil }))
}

func (p *setup) installCodex(version string) {
	p.check(os.WriteFile(filepath.Join(p.bin, "codex"), []byte("#!/bin/sh\necho "+version), 0o700))
}

func (p *setup) editConfig(old, replacement string) {
	text, err := os.ReadFile(p.codex.Path())
	p.check(err)
	p.check(os.WriteFile(p.codex.Path(), []byte(strings.Replace(string(text), old, replacement, 1)), 0o600))
}

// complaints leaves out that the proxy is stopped, which it always is here.
func (p *setup) complaints() (found []Finding) {
	for _, finding := range Run(p.Context(), p.app) {
		if finding.Level != OK && !strings.HasPrefix(finding.Summary, "Not running") {
			found = append(found, finding)
		}
	}
	return found
}

var faults = []struct {
	says  string
	level Level
	safe  bool
	cause func(*setup)
}{
	{"line 1", Problem, false, func(p *setup) { p.check(os.WriteFile(p.app.Home.File(), []byte("listen = ="), 0o600)) }},
	{"local token", Warning, true, func(p *setup) { p.check(os.Chmod(p.app.Home.TokenFile(), 0o644)) }},
	{"holds the port", Problem, true, func(p *setup) {
		squatter := httptest.NewServer(http.NotFoundHandler())
		p.Cleanup(squatter.Close)
		p.update(func(s *settings.Settings) { s.Listen = squatter.Listener.Addr().String() })
		p.configure()
	}},
	{"No gateway is active", Problem, false, func(p *setup) { p.update(func(s *settings.Settings) { s.Active, s.NoneActive = "", true }) }},
	{"no gateway", Problem, false, func(p *setup) { p.update(func(s *settings.Settings) { s.Gateways, s.Active = nil, "" }) }},
	{"key", Problem, false, func(p *setup) { p.Setenv("GATEWAY_KEY", "wrong") }},
	{"spare", Warning, false, func(p *setup) {
		p.update(func(s *settings.Settings) {
			s.Gateways = append(s.Gateways, &settings.Gateway{Name: "spare", URL: "http://" + closedAddress() + "/v1"})
		})
	}},
	{"not on Patchbay's PATH", Warning, false, func(p *setup) { p.Setenv("PATH", p.TempDir()) }},
	{"older than", Warning, false, func(p *setup) { p.installCodex("codex-cli 0.99.0-alpha.1") }},
	{"no version", Warning, false, func(p *setup) { p.installCodex("oops") }},
	{"not valid TOML", Problem, false, func(p *setup) { p.editConfig(`"patchbay"`, "patchbay") }},
	{"Codex uses OpenAI", Warning, false, func(p *setup) { p.editConfig(`model_provider = "patchbay"`, "") }},
	{"another CODEX_HOME", Warning, false, func(p *setup) { p.Setenv("CODEX_HOME", p.TempDir()) }},
	{"lacks Patchbay's table", Problem, true, func(p *setup) { p.check(os.WriteFile(p.codex.Path(), []byte("model_provider = 'patchbay'"), 0o600)) }},
	{"another address, program", Problem, true, func(p *setup) { p.editConfig(p.codex.Binary, "/gone/patchbay") }},
	{"pinned to main/coder", Warning, false, func(p *setup) { p.editConfig(`"patchbay"`, `"main/coder"`) }},
	{"sets profile", Problem, false, func(p *setup) { p.editConfig("", "profile = 'work'\n") }},
	{"NO_PROXY", Warning, true, func(p *setup) { p.check(os.Remove(filepath.Join(p.codex.CodexHome, ".env"))) }},
}

func TestEachFaultIsFoundAndTheSafeOnesAreFixed(t *testing.T) {
	for _, fault := range faults {
		t.Run(fault.says, func(t *testing.T) {
			p := newSetup(t)
			if found := p.complaints(); found != nil {
				t.Fatalf("a healthy setup has %+v", found)
			}
			fault.cause(p)
			found := p.complaints()
			if len(found) != 1 || !strings.Contains(found[0].Summary, fault.says) || found[0].Level != fault.level || found[0].Fix == "" && found[0].Remedy.Action == "" {
				t.Fatalf("found %+v", found)
			}
			FixAll(t.Context(), found, func(_ Finding, err error) { p.check(err) })
			if left := p.complaints(); (left == nil) != fault.safe {
				t.Errorf("after FixAll: %+v", left)
			}
		})
	}
}

func TestCodexThatHasRunNeedNotBeOnPath(t *testing.T) {
	p := newSetup(t)
	t.Setenv("PATH", t.TempDir())
	p.check(os.Mkdir(filepath.Join(p.codex.CodexHome, "sessions"), 0o700))
	if found := p.complaints(); found != nil {
		t.Errorf("found %+v", found)
	}
}

func TestMissingKeychainMattersOnlyIfAKeyIsInIt(t *testing.T) {
	p := newSetup(t)
	keyring.MockInitWithError(keyring.ErrUnsupportedPlatform)
	if found := p.complaints(); found != nil {
		t.Errorf("found %+v", found)
	}
	p.update(func(s *settings.Settings) {
		s.Gateways[0].Credential = settings.Credential{KeyStored: true, Keychain: "main-1"}
	})
	if found := p.complaints(); len(found) == 0 || found[0].Check != "Keychain" || found[0].Level != Problem {
		t.Errorf("found %+v", found)
	}
}
