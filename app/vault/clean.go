package vault

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"patchbay/app/settings"
)

// MaxKeyLength bounds a key or a secret header's value, in bytes.
const MaxKeyLength = 16 << 10

// cleanKey removes what comes along with a pasted key. Errors never quote it.
func cleanKey(pasted string) (string, error) {
	key, err := cleanSecret(pasted)
	return strings.TrimSpace(strings.TrimPrefix(key, "Bearer ")), err
}

func cleanSecret(pasted string) (string, error) {
	text := strings.TrimFunc(pasted, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune("\"'`“”‘’", r)
	})
	switch {
	case len(text) > MaxKeyLength:
		return "", fmt.Errorf("it is longer than %d KiB; check what you pasted", MaxKeyLength>>10)
	case strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }):
		return "", errors.New("it holds a line break or a character that no key has; copy it again")
	}
	return text, nil
}

// Clean removes what comes along with pasted secrets. Errors never quote them.
func Clean(given Secrets) (Secrets, error) {
	key, err := cleanKey(given.Key)
	if err != nil {
		return Secrets{}, &settings.FieldError{Field: "key", Err: err}
	}
	clean := Secrets{Key: key, Headers: map[string]string{}}
	for name, pasted := range given.Headers {
		value, err := cleanSecret(pasted)
		if err == nil && value == "" {
			err = errors.New("a secret header needs a value")
		}
		if err != nil {
			return Secrets{}, &settings.FieldError{Field: "secret_headers", Err: err}
		}
		clean.Headers[http.CanonicalHeaderKey(strings.TrimSpace(name))] = value
	}
	return clean, nil
}
