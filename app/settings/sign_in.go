package settings

import (
	"cmp"
	"errors"
	"strings"

	"patchbay/proxy/gateway"
)

// SignIn is how a company's gateway is reached: a program that prints its key, and its own certificates.
type SignIn struct {
	KeyCommand string `toml:"key_command,omitempty"`
	// KeyCommandFor is the only place to which that command's key may go. Validate fills it in when it is empty.
	KeyCommandFor string `toml:"key_command_for,omitempty"`
	// KeyCommandFolder is where the program was found when the command was set.
	KeyCommandFolder string `toml:"key_command_folder,omitempty"`

	// These are the paths of files.
	CACert     string `toml:"ca_cert,omitempty"`
	ClientCert string `toml:"client_cert,omitempty"`
	ClientKey  string `toml:"client_key,omitempty"`
}

// HasKey reports whether a key is set up.
func (g *Gateway) HasKey() bool { return g.Credential.HasKey() || g.KeyCommand != "" }

// SetKeyCommand gives the command, which may be empty, to whatever URL the gateway is saved with.
func (s *SignIn) SetKeyCommand(command string) {
	s.KeyCommand, s.KeyCommandFor, s.KeyCommandFolder = command, "", ""
}

func (g *Gateway) validateSignIn() error {
	g.KeyCommand = strings.TrimSpace(g.KeyCommand)
	switch {
	case g.KeyCommand == "":
		g.SetKeyCommand("")
	case !printable(strings.ReplaceAll(g.KeyCommand, "\t", " ")):
		return g.fault("key_command", errors.New("a command is one line of text"))
	case len(g.KeyCommand) >= 24 && !strings.ContainsAny(g.KeyCommand, ` /\`) && strings.ContainsAny(g.KeyCommand, "0123456789"):
		return g.fault("key_command", errors.New("give a program that prints the key, not the key itself"))
	case g.KeyEnv != "":
		return g.fault("key_command", errors.New("a key comes from a command or from a variable, not from both"))
	default:
		g.KeyCommandFor = cmp.Or(g.KeyCommandFor, gateway.Origin(g.URL))
	}
	for _, file := range g.CertificateFiles() {
		*file.Path = strings.Trim(*file.Path, " \t\r\n\"'")
		if !printable(*file.Path) || strings.Contains(*file.Path, "-----BEGIN") {
			return g.fault(file.Field, errors.New("give the path of a file, not its contents"))
		}
	}
	if g.ClientKey != "" && g.ClientCert == "" {
		return g.fault("client_cert", errors.New("a client key needs its certificate"))
	}
	return nil
}

// CertificateFile is one of a gateway's TLS files.
type CertificateFile struct {
	Field string // its name in the settings file
	Path  *string
}

// CertificateFiles returns the CA's file, the client's and that of the client's key, whether or not they are set.
func (s *SignIn) CertificateFiles() [3]CertificateFile {
	return [3]CertificateFile{{"ca_cert", &s.CACert}, {"client_cert", &s.ClientCert}, {"client_key", &s.ClientKey}}
}
