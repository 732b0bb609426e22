// Package transfer reads gateways from where users already have them (Codex's
// config.toml, cc-switch, a teammate's file) and writes the file for a teammate.
// It changes nothing: the app decides which offers to take.
package transfer

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"patchbay/app/settings"
	"patchbay/proxy/gateway"
)

// Offer is one gateway that could be imported.
type Offer struct {
	Source  string // where it was found, in words
	Gateway settings.Gateway
	Secrets gateway.Secrets // those that the source holds itself
	Local   Local
	Allowed bool // the user has agreed to Local, or wrote it
	// NeedsKey and NeedsHeaders are the secrets that the source leaves to the user.
	NeedsKey     bool
	NeedsHeaders []string
	Current      bool   // the source has it in use
	Unusable     string // why it cannot be imported, or empty
	Present      string // the name of the gateway that makes it needless, or empty
}

// IsNew reports whether importing the offer would add a gateway.
func (o *Offer) IsNew() bool { return o.Unusable == "" && o.Present == "" }

// Local is what an offer wants to take from this computer and send to its host.
// It is kept apart from the gateway, so that nothing binds it by oversight.
type Local struct {
	KeyVariable     string
	KeyCommand      string
	HeaderVariables map[string]string // by header
}

// IsZero reports whether the offer wants nothing from this computer.
func (l Local) IsZero() bool {
	return l.KeyVariable == "" && l.KeyCommand == "" && len(l.HeaderVariables) == 0
}

// String names each thing, as in "the variable ACME_KEY and the output of `vault read`".
func (l Local) String() string { return l.Words(fmt.Sprintf) }

// Words is String with a formatter that may translate.
func (l Local) Words(format func(string, ...any) string) string {
	var things []string
	for _, variable := range append([]string{l.KeyVariable}, slices.Sorted(maps.Values(l.HeaderVariables))...) {
		if variable != "" {
			things = append(things, format("the variable %s", variable))
		}
	}
	if l.KeyCommand != "" {
		things = append(things, format("the output of `%s`", l.KeyCommand))
	}
	return strings.Join(things, format(" and "))
}

// addHeader files a header under the key, the secret headers or the plain ones.
func (o *Offer) addHeader(name, value string) {
	key, isBearer := strings.CutPrefix(value, "Bearer ")
	switch {
	case strings.EqualFold(name, "Authorization") && isBearer:
		o.Secrets.Key = cmp.Or(o.Secrets.Key, key)
	case isSecretHeader(name, value):
		o.Secrets.Headers = with(o.Secrets.Headers, http.CanonicalHeaderKey(name), value)
	default:
		o.Gateway.Headers = with(o.Gateway.Headers, name, value)
	}
}

// isSecretHeader errs on the side of the keychain, since nobody has told us which headers are secret.
func isSecretHeader(name, value string) bool {
	for _, word := range []string{"key", "token", "secret", "pass", "auth", "cookie", "credential", "signature"} {
		if strings.Contains(strings.ToLower(name), word) {
			return value != ""
		}
	}
	return strings.HasPrefix(value, "sk-") || strings.HasPrefix(value, "Bearer ") || strings.HasPrefix(value, "Basic ")
}

// keyPattern matches the most common form of a key.
func keyPattern() *regexp.Regexp { return regexp.MustCompile(`\bsk-[\w-]{16}`) }

func with[M ~map[string]V, V any](m M, name string, value V) M {
	if m == nil {
		m = M{}
	}
	m[name] = value
	return m
}

// gatewayName turns a provider's label into a name that is easy to type in a slug.
func gatewayName(label string) string {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.'
	})
	return cmp.Or(fmt.Sprintf("%.48s", strings.Join(words, "-")), "imported")
}
