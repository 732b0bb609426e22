package settings

import (
	"os"
	"testing"
)

func TestOpensASampleWithSignIn(t *testing.T) {
	text, err := os.ReadFile("testdata/v1-sign-in.toml")
	if err != nil {
		t.Fatal(err)
	}
	s, err := decode("settings.toml", text)
	if err != nil {
		t.Fatal(err)
	}
	want := SignIn{
		KeyCommand: "sso token --audience 'llm gateway'", KeyCommandFor: "https://llm.example.com", KeyCommandFolder: "/opt/company/bin",
		CACert: "/etc/company/ca.pem", ClientCert: "/etc/company/me.pem", ClientKey: "/etc/company/me.key",
	}
	if g := s.Gateways[0]; g.SignIn != want || !g.HasKey() {
		t.Errorf("got %+v", g.SignIn)
	}
}
