package window

import "testing"

func TestSentence(t *testing.T) {
	for text, want := range map[string]string{
		"choose another in the window or with `patchbay set listen PORT`": "Choose another",
		"Click Configure Codex, or run `patchbay codex configure`.":       "Click Configure Codex.",
		"name it under Key variable or with --key-env":                    "Name it under Key variable",
		"`codex fork` carries one over":                                   "“codex fork” carries one over",
		"config.toml sets profile":                                        "config.toml sets profile",
	} {
		if got := sentence(text); got != want {
			t.Errorf("sentence(%q) = %q, want %q", text, got, want)
		}
	}
}
