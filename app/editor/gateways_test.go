package editor

import (
	"errors"
	"strings"
	"testing"

	"patchbay/app/settings"
)

func TestKeyIsRefusedForPlainHTTPToAnotherMachine(t *testing.T) {
	const key = "sk-planted-0123456789"
	_, err := validateWithSecrets(&settings.Gateway{Name: "a", URL: "http://llm.example.com/v1"}, Secrets{Key: key})
	fault, ok := errors.AsType[*settings.FieldError](err)
	if !ok || fault.Field != "url" || !strings.Contains(err.Error(), "plain HTTP") || strings.Contains(err.Error(), key) {
		t.Errorf("got %v", err)
	}
}
