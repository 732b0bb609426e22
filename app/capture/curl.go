package capture

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// variableMark precedes the name of a shell variable that ends a header. No
// real header can hold it.
const variableMark = "\x00"

// Curl returns a POSIX shell command that repeats a request's last attempt with
// its captured body. Variables stand for the key and the secret headers.
func Curl(state *store.State, r record.Record, bodies []Body) (string, error) {
	var sent Body
	for _, body := range bodies {
		if body.Part == UpstreamRequest {
			sent = body
		}
	}
	if sent.Path == "" || len(r.Attempts) == 0 {
		return "", fmt.Errorf("nothing that request %d sent to a gateway was captured", r.ID)
	}
	attempt := r.Attempts[len(r.Attempts)-1]
	g, err := state.Settings.Gateway(attempt.Gateway)
	if err != nil {
		return "", err
	}
	address := withQueryOf(g.URL, attempt.URL)
	header, err := state.Gateways[g.Name].HeaderWith(profile.Wire(attempt.Wire), address, variablesFor(g))
	if err != nil {
		return "", err
	}
	lines := []string{"curl --no-buffer --globoff " + quote(address)}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		lines = append(lines, "--header "+quoteWithVariable(name+": "+strings.Join(header[name], ", ")))
	}
	return strings.Join(append(lines, "--data-binary "+quote("@"+sent.Path)), " \\\n  "), nil
}

// withQueryOf gives an attempt's URL back the query that records leave out.
func withQueryOf(gatewayURL, attemptURL string) string {
	var queries []string
	if strings.HasSuffix(attemptURL, ":streamGenerateContent") {
		queries = append(queries, "alt=sse")
	}
	if _, query, found := strings.Cut(gatewayURL, "?"); found {
		queries = append(queries, query)
	}
	return strings.TrimSuffix(attemptURL+"?"+strings.Join(queries, "&"), "?")
}

func variablesFor(g *settings.Gateway) gateway.Secrets {
	variables := gateway.Secrets{Headers: map[string]string{}}
	if g.HasKey() {
		variables.Key = variable(cmp.Or(g.KeyEnv, "API_KEY"))
	}
	for _, name := range g.SecretHeaders {
		variables.Headers[name] = variable(strings.ToUpper(name))
	}
	return variables
}

func variable(name string) string {
	return variableMark + strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, name)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func quoteWithVariable(text string) string {
	if literal, name, found := strings.Cut(text, variableMark); found {
		return quote(literal) + `"$` + name + `"`
	}
	return quote(text)
}
