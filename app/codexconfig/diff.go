package codexconfig

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns what Configure would change, as a unified diff. It shows no
// context lines, because those may hold the user's secrets.
func (c Config) Diff() (string, error) {
	config, err := diff(c.Path(), func(file content) (content, error) { return c.connected(file, &original{}) })
	if err != nil {
		return "", err
	}
	env, err := diff(c.envPath(), c.addBypass)
	return config + env, err
}

func diff(path string, edit func(content) (content, error)) (string, error) {
	before, err := readFile(path)
	if err != nil {
		return "", err
	}
	after, err := edit(before)
	if err != nil {
		return "", err
	}
	from, to := plainLines(before.text), plainLines(after.text)
	return udiff.ToUnified(path, path, from, udiff.Lines(from, to), 0)
}

// plainLines ends every line alike, so that appending does not quote an unended last line.
func plainLines(text string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}
