package window

import (
	"context"

	"patchbay/app/settings"
	"patchbay/app/vault"
	"patchbay/ui/i18n"
)

// storedKeyCheck finds out whether a key that the settings call stored is in the
// keychain. It is not if the settings were copied from another computer.
type storedKeyCheck struct {
	vault   *vault.Vault
	asking  *job
	asked   string // the keychain entry that missing is about
	missing bool
}

// update asks the keychain once for each entry, and calls done with the answer in missing.
func (c *storedKeyCheck) update(credential settings.Credential, done func()) {
	if !credential.KeyStored || credential.Keychain == c.asked {
		return
	}
	c.asked, c.missing = credential.Keychain, false
	startJob(c.asking, "", func(ctx context.Context) (string, error) { return c.vault.CheckedKeySource(ctx, credential), nil },
		func(source string, _ error) {
			c.missing = source == "missing"
			done()
		})
}

// placeholder is for the box of a stored key.
func (c *storedKeyCheck) placeholder() string {
	if c.missing {
		return i18n.T("Missing: paste it again")
	}
	return i18n.T("Saved in the keychain")
}
