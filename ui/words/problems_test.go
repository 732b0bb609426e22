package words

import (
	"testing"

	"patchbay/app/remedy"
)

func TestSentence(t *testing.T) {
	for text, want := range map[string]string{
		"choose another":                "Choose another",
		"`codex fork` carries one over": "“codex fork” carries one over",
		"config.toml sets profile":      "config.toml sets profile",
	} {
		if got := Sentence(text); got != want {
			t.Errorf("Sentence(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestEveryRemedyIsWorded(t *testing.T) {
	for _, action := range remedy.Actions() {
		if Advice(remedy.Remedy{Action: action}) == "" {
			t.Errorf("%s has no advice", action)
		}
	}
}
