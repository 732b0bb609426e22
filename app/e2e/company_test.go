//go:build unix

package e2e

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// installTool writes a script where only a terminal's PATH has it, and returns what sets a desktop's PATH again.
func (h *home) installTool(name, script string) (useDesktopPath func()) {
	folder := filepath.Join(h.dir, "company tools")
	check(h.t, os.MkdirAll(folder, 0o700))
	check(h.t, os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	h.env = append(h.env, "PATH="+folder+":"+os.Getenv("PATH"))
	return func() { h.env = append(h.env, "PATH="+os.Getenv("PATH")) }
}

func TestCodexReasonsThroughEachCloudPreset(t *testing.T) {
	t.Parallel()
	for _, vendor := range proxytest.Vendors() {
		options := map[string][]string{
			"vertex":      {"--project", "acme"},
			"bedrock":     {"--region", "us-east-1", "--key-env", keyVariable},
			"azure-entra": {"--resource", "acme"},
			"gemini":      {"--key-env", keyVariable},
		}[vendor.Preset]
		if options == nil || vendor.Preset == "gemini" && vendor.Model != "gemini-3.7-flash" && vendor.Model != "gemini-2.5-pro" {
			continue
		}
		t.Run(vendor.Preset+"/"+vendor.Model, func(t *testing.T) {
			t.Parallel()
			h, g := newHome(t), vendor.Gateway(twoStepTask())
			g.Key = gatewayKey
			h.installTool("gcloud", `[ "$*" = "auth print-access-token" ] && echo `+gatewayKey)
			useDesktopPath := h.installTool("az", `[ "$2" = get-access-token ] && echo `+gatewayKey)
			h.run(append([]string{"gateway", "add", "acme", "--preset", vendor.Preset, "--model", vendor.Model, "--url", proxytest.Start(t, g).URL}, options...)...)
			useDesktopPath()
			h.serve()

			h.configureCodex(currentCodex).doTwoStepTask()
			wantEqual(t, "refusals", fmt.Sprint(g.Refusals()), "[]")
			wantEqual(t, "wire", g.Last().Wire, vendor.Wire)
			if vendor.Replays {
				wantEqual(t, "reasoning", thoughts(g.Last()), "Make it.Mend it.")
			}
			if vendor.Wire == profile.Gemini {
				wantEqual(t, "signature", g.Last().Calls()[1].Signature, g.Last().Sign("Mend it."))
			}
		})
	}
}

// companyGateway is behind a private authority, wants a client certificate, and takes only the token in the file "token".
type companyGateway struct {
	*proxytest.Gateway
	refused atomic.Int32
}

func (h *home) addCompanyGateway(script proxytest.Script) *companyGateway {
	g, authority := &companyGateway{Gateway: &proxytest.Gateway{Script: script}}, proxytest.NewAuthority()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		valid, _ := os.ReadFile(filepath.Join(h.dir, "token"))
		if sent := r.Header.Get("X-Goog-Api-Key"); sent != string(valid) {
			g.refused.Add(1)
			http.Error(w, fmt.Sprintf(`{"error":{"code":401,"message":"%s has expired"}}`, sent), http.StatusUnauthorized)
			return
		}
		g.ServeHTTP(w, r)
	}))
	server.TLS, server.EnableHTTP2 = authority.ServerConfig(time.Hour), true
	server.TLS.ClientAuth = tls.RequireAndVerifyClientCert
	server.StartTLS()
	h.t.Cleanup(server.Close)
	certificate, key := authority.Issue(time.Hour)
	useDesktopPath := h.installTool("sso", `echo run >> runs; [ -f signed-out ] && { echo "Run sso login first" >&2; exit 1; }; cat token`)
	h.run("gateway", "add", "corp", "--url", server.URL, "--protocol", "gemini", "--key-command", "sso",
		"--ca-cert", h.write("ca.pem", authority.PEM), "--client-cert", h.write("me.pem", certificate+key))
	useDesktopPath()
	check(h.t, os.Remove(filepath.Join(h.dir, "runs")))
	return g
}

func (h *home) issueToken(serial string) {
	claims := fmt.Sprintf(`{"exp":%d}`, time.Now().Add(time.Hour).Unix())
	token := "eyJ9." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".company-secret-" + serial
	if err := os.WriteFile(filepath.Join(h.dir, "token"), []byte(token), 0o600); err != nil {
		h.t.Error(err)
	}
}

func TestTaskOutlivesItsToken(t *testing.T) {
	t.Parallel()
	h, task := newHome(t), twoStepTask()
	h.issueToken("1")
	g := h.addCompanyGateway(func(r *proxytest.Request) proxytest.Reply {
		if len(r.Results()) == 1 {
			h.issueToken("2")
		}
		return task(r)
	})
	h.run("set", "capture", "10m")
	h.serve()
	codex := h.configureCodex(currentCodex)

	codex.doTwoStepTask()
	wantEqual(t, "reasoning", thoughts(g.Last()), "Make it.Mend it.")
	runs, err := os.ReadFile(filepath.Join(h.dir, "runs"))
	check(t, err)
	wantEqual(t, "runs of the command", string(runs), "run\nrun\n")
	wantEqual(t, "the old token was refused", g.refused.Load() > 0, true)

	h.issueToken("3")
	check(t, os.WriteFile(filepath.Join(h.dir, "signed-out"), nil, 0o600))
	wantIn(t, "Codex's error", codex.attempt("Again").stdout, "Run sso login first")
	wantIn(t, "status", h.try("", "status", "--json").stdout, "Run sso login first", "run_key_command")

	for _, folder := range []string{h.data, h.codex} {
		check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return nil //nolint:nilerr // Codex removes its temporary files meanwhile.
			}
			if text, _ := os.ReadFile(path); strings.Contains(string(text), "company-secret") {
				t.Errorf("%s holds a token", path)
			}
			return nil
		}))
	}
}
