package vault

import (
	"context"
	"errors"
	"fmt"
	"os"

	"patchbay/app/keycommand"
	"patchbay/app/settings"
	"patchbay/proxy/gateway"
)

// largestCertificateFile has room for a bundle of every public authority.
const largestCertificateFile = 4 << 20

// commandKey tells apart the commands whose keys may not be shared.
type commandKey struct {
	command keycommand.Command
	origin  string
}

func (o Owner) hasCommand() bool { return o.signIn.KeyCommand != "" }

// CheckCommand refuses a key command that was given for another origin.
func (o Owner) CheckCommand() error {
	if !o.hasCommand() || o.signIn.KeyCommandFor == o.origin {
		return nil
	}
	return fmt.Errorf("the key command was given for %s, and its key is not sent to %s until the command is given again", o.signIn.KeyCommandFor, o.origin)
}

// source outlives a change of the settings, so that the command does not run again for each.
func (v *Vault) source(o Owner) *keycommand.Source {
	command := keycommand.Command{Line: o.signIn.KeyCommand, Folder: o.signIn.KeyCommandFolder}
	source, _ := v.commands.LoadOrStore(commandKey{command, o.origin}, keycommand.New(command, cleanKey))
	return source.(*keycommand.Source)
}

// KeyFromCommand returns what the owner's command prints, running it only if need be.
func (v *Vault) KeyFromCommand(ctx context.Context, o Owner) (string, error) {
	if err := o.CheckCommand(); err != nil {
		return "", err
	}
	return v.source(o).Key(ctx)
}

// Refresher returns what is told of a refused key, or nil if the owner's key cannot be renewed.
func (v *Vault) Refresher(o Owner) func(context.Context, string) {
	if !o.hasCommand() {
		return nil
	}
	return func(ctx context.Context, key string) { v.source(o).Refuse(ctx, key) }
}

// Certificates returns what reads a gateway's TLS files, or nil if it has none. Its errors are *settings.FieldError.
func Certificates(signIn settings.SignIn) func() (gateway.Certificates, error) {
	if signIn.CACert == "" && signIn.ClientCert == "" {
		return nil
	}
	return func() (gateway.Certificates, error) {
		var contents [3]string
		for i, file := range signIn.CertificateFiles() {
			data, err := readCertificateFile(*file.Path)
			if err != nil {
				return gateway.Certificates{}, &settings.FieldError{Field: file.Field, Err: err}
			}
			contents[i] = string(data)
		}
		return gateway.Certificates{Authority: contents[0], Client: contents[1], ClientKey: contents[2]}, nil
	}
}

func readCertificateFile(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	path = keycommand.ExpandHome(path)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, fmt.Errorf("the certificate file %s does not exist", path)
	case err == nil && (!info.Mode().IsRegular() || info.Size() == 0 || info.Size() > largestCertificateFile):
		return nil, fmt.Errorf("%s is not a certificate file", path)
	}
	return os.ReadFile(path)
}
