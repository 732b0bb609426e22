package codexconfig

import (
	"path/filepath"

	"patchbay/app/codexconfig/internal/splice"
)

// sameProgram reports whether two paths lead to one file.
func sameProgram(a, b string) bool { return a == b || a != "" && resolve(a) == resolve(b) }

func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// keepingLink keeps a configured path that reaches this program through a link,
// because such a path survives an upgrade and the program's own may not.
func (c Config) keepingLink(values splice.Table) Config {
	if configured := values.Text(commandKey); sameProgram(configured, c.Binary) && configured != resolve(configured) {
		c.Binary = configured
	}
	return c
}

// isCurrent reports whether the provider table leads to this very Patchbay, by any path.
func (c Config) isCurrent(values splice.Table) bool {
	if configured := values.Text(commandKey); sameProgram(configured, c.Binary) {
		c.Binary = configured
	}
	return allHold(values, c.provider())
}
