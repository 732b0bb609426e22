//go:build unix

package cli

import (
	"crypto/tls"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"patchbay/app/settings"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

func writeFile(t *testing.T, name, text string) string {
	if err := os.WriteFile(name, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return name
}

// installTools puts scripts in a folder that becomes the whole PATH.
func installTools(t *testing.T, scripts map[string]string) {
	folder := t.TempDir()
	t.Setenv("PATH", folder)
	for name, script := range scripts {
		writeFile(t, filepath.Join(folder, name), "#!/bin/sh\n"+script+"\n")
	}
}

func (s shell) saved(name string) *settings.Gateway {
	s.t.Helper()
	all, err := settings.Home(os.Getenv("PATCHBAY_HOME")).Load()
	if err != nil {
		s.t.Fatal(err)
	}
	return all.Find(name)
}

func (s shell) wantError(line, want string) {
	s.t.Helper()
	if _, err := s.try("", line); err == nil || !strings.Contains(err.Error(), want) {
		s.t.Errorf("%s: want an error with %q, got %v", line, want, err)
	}
}

func TestKeyCommandReplacesOtherSourcesAndStaysWithItsOrigin(t *testing.T) {
	s := newShell(t)
	installTools(t, map[string]string{"print-key": "echo " + plantedKey, "signed-out": "echo 'Run: gcloud auth login' >&2; exit 1"})
	s.addWork()
	s.want("", "gateway edit work --key-command print-key", "Changed")
	if g := s.saved("work"); g.KeyStored || g.Keychain != "" {
		t.Errorf("the stored key was kept: %+v", g)
	}
	t.Setenv("PATH", "/usr/bin")
	s.want("", "gateway refresh", "work has 2 models")
	s.want("", "gateway list", " command ")

	other := proxytest.Start(t, &proxytest.Gateway{Key: plantedKey}).URL
	s.want("", "gateway edit work --url "+other, "Changed")
	s.wantError("gateway refresh", "refused the key")

	t.Setenv("WORK_KEY", plantedKey)
	installTools(t, map[string]string{"signed-out": "echo 'Run: gcloud auth login' >&2; exit 1"})
	s.want("", "gateway edit work --key-command signed-out", "Changed")
	s.wantError("gateway refresh", "Run: gcloud auth login")
	s.want("", "gateway edit work --key-env WORK_KEY", "Changed")
	s.want("", "gateway refresh", "work has 2 models")
	s.wantError("gateway edit work --key-command "+plantedKey+"abcdef", "not the key itself")
}

func TestHandEditedURLDoesNotGetTheCommandsKey(t *testing.T) {
	s := newShell(t)
	installTools(t, map[string]string{"print-key": "echo " + plantedKey})
	s.want("", "gateway add work --url URL --key-command print-key", "work/large")
	file := settings.Home(os.Getenv("PATCHBAY_HOME")).File()
	text, _ := os.ReadFile(file)
	writeFile(t, file, strings.Replace(string(text), s.url, proxytest.Start(t, &proxytest.Gateway{Key: plantedKey}).URL, 1))
	s.wantError("gateway refresh", "is not sent to")
}

func TestCloudPresetsAskOnlyForWhatTheyNeed(t *testing.T) {
	s := newShell(t)
	// The tools fail and the variable is not set, so no request is made.
	installTools(t, map[string]string{"gcloud": "exit 1", "az": "exit 1"})
	for _, step := range [][3]string{
		{"add vertex --project acme", "vertex", "https://aiplatform.googleapis.com/v1/projects/acme/locations/global"},
		{"edit vertex --region us-east5", "vertex", "https://us-east5-aiplatform.googleapis.com/v1/projects/acme/locations/us-east5"},
		{"add entra --resource acme", "entra", "https://acme.openai.azure.com/openai/v1"},
		{"add bedrock --region eu-west-1 --key-env NOT_SET", "bedrock", "https://bedrock-mantle.eu-west-1.api.aws/v1"},
		{"add private --preset vertex --url URL --project acme", "private", s.url + "/projects/acme/locations/global"},
	} {
		s.want("", "gateway "+step[0], "")
		if g := s.saved(step[1]); g.URL != step[2] || g.KeyCommand != g.FindPreset().KeyCommand {
			t.Errorf("%s: %+v", step[0], g)
		}
	}
	s.wantError("gateway add v --preset vertex", "--project: give your project")
	s.wantError("gateway edit bedrock --project acme", "--project")
}

func TestNewGeminiGatewaysSpeakGemini(t *testing.T) {
	s := newShell(t)
	native := proxytest.Start(t, &proxytest.Gateway{Wires: []profile.Wire{profile.Gemini}, Path: "/v1beta"}).URL
	s.want("", "gateway add new --preset gemini --url "+native, "new/coder")
	s.want("", "gateway add old --preset gemini --url "+native+"/openai", "")
	s.want("", "gateway add bare --protocol gemini --url "+strings.TrimSuffix(native, "/v1beta"), "at "+native)
	s.want(plantedKey, "gateway add relay --preset gemini --url URL --key-stdin", "")
	s.want("", "gateway list", s.url+" auto (chat)")
	s.want("", "gateway add native-relay --preset gemini --url "+strings.TrimSuffix(native, "beta"), "")
	s.want("", "gateway list", "auto (gemini)")
	if got := s.saved("new").Protocol + "," + s.saved("old").Protocol; got != "gemini," {
		t.Errorf("the protocols are %q", got)
	}
}

func TestPrivateCertificatesAreSetForOneGateway(t *testing.T) {
	s, company := newShell(t), proxytest.NewAuthority()
	server := httptest.NewUnstartedServer(&proxytest.Gateway{})
	server.TLS, server.Config.ErrorLog = company.ServerConfig(time.Hour), log.New(io.Discard, "", 0)
	server.TLS.ClientAuth = tls.RequireAndVerifyClientCert
	server.StartTLS()
	defer server.Close()
	t.Chdir(t.TempDir())
	certificate, key := company.Issue(time.Hour)
	writeFile(t, "ca.pem", company.PEM)
	writeFile(t, "me.pem", certificate)
	writeFile(t, "me.key", key)

	s.want("", "gateway add corp --url "+server.URL, "Added")
	s.wantError("gateway refresh", "unknown authority")
	s.wantError("gateway edit corp --ca-cert me.key", "no certificate")
	s.wantError("gateway edit corp --ca-cert gone.pem", "does not exist")
	s.want("", "gateway edit corp --ca-cert ca.pem", "Changed")
	s.wantError("gateway refresh", "asks for a client certificate")
	s.wantError("gateway edit corp --client-cert me.pem", "no private key")
	s.want("", "gateway edit corp --client-cert me.pem --client-key me.key", "Changed")
	t.Chdir(t.TempDir())
	s.want("", "gateway refresh", "corp has 1 model")
}
