package codexconfig

import (
	"fmt"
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
	return unified(path, plainLines(before.text), plainLines(after.text)), nil
}

// unified writes the hunks itself, because udiff misnumbers an insertion that has no context.
func unified(path, from, to string) string {
	edits := udiff.Lines(from, to)
	if len(edits) == 0 {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", path, path)
	grown := 0
	for _, edit := range edits {
		above := strings.Count(from[:edit.Start], "\n")
		removed, added := strings.Count(from[edit.Start:edit.End], "\n"), strings.Count(edit.New, "\n")
		fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n", above+min(removed, 1), removed, above+grown+min(added, 1), added)
		for line := range strings.Lines(from[edit.Start:edit.End]) {
			out.WriteString("-" + line)
		}
		for line := range strings.Lines(edit.New) {
			out.WriteString("+" + line)
		}
		grown += added - removed
	}
	return out.String()
}

// plainLines ends every line alike, so that appending does not quote an unended last line.
func plainLines(text string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}
