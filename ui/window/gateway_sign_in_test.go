//go:build unix

package window

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"patchbay/proxy/proxytest"
)

func TestVertexAsksForItsProjectAndSignsInWithGcloud(t *testing.T) {
	u, tools := newUser(t), t.TempDir()
	t.Setenv("PATH", tools)
	u.check(os.WriteFile(filepath.Join(tools, "gcloud"), []byte("#!/bin/sh\necho 'Please run: gcloud auth login' >&2; exit 1\n"), 0o700))
	u.check(os.WriteFile(filepath.Join(tools, "signed-in"), []byte("#!/bin/sh\necho "+testKey+"\n"), 0o700))
	g := proxytest.Start(t, &proxytest.Gateway{Key: testKey, Dialect: proxytest.Dialect{KeyHeader: "Authorization"}})

	u.launch().fill("Search", "vertex")
	u.click("Google Vertex AI", "Connect")
	u.sees("your project, such as my-project")
	u.fill("Project ID", "acme")
	u.click("More options")
	u.fill("URL", g.URL)
	u.click("Connect")
	u.sees("Please run: gcloud auth login")
	u.fill("Key command", "signed-in")
	u.fill("CA certificate", filepath.Join(tools, "gcloud"))
	u.click("Connect")
	u.sees("holds no certificate")
	u.fill("CA certificate", "")
	u.click("Connect")
	u.sees("Connect Codex")

	saved := u.stored().Gateways[0]
	if !strings.HasSuffix(saved.URL, proxytest.VertexPath) || saved.KeyCommand != "signed-in" || saved.KeyCommandFolder != tools || saved.KeyStored {
		t.Errorf("saved %+v", saved)
	}
}
