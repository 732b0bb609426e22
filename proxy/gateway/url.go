package gateway

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// endpointPaths are what people paste along with a base URL.
var endpointPaths = []string{"/chat/completions", "/completions", "/responses", "/messages", "/models"}

// ParseURL turns a URL as people paste it into a base URL. Its errors never
// repeat the input, which may be a key pasted into the wrong field.
func ParseURL(pasted string) (string, error) {
	text := strings.Trim(pasted, " \t\r\n\u00a0\ufeff\u200b\"'`<>")
	if text == "" {
		return "", errors.New("the URL is empty")
	}
	schemeless := !strings.Contains(text, "://")
	if schemeless {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" {
		return "", errors.New("the URL is not valid; it should look like https://api.example.com/v1")
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New("the URL must start with https:// or http://")
	}
	if holdsSecret(u) {
		return "", errors.New("the URL holds a password or key; take it out and give it as the gateway's key")
	}
	u.Host, u.Fragment, u.RawPath = strings.ToLower(u.Host), "", ""
	if schemeless && isPrivate(u.Hostname()) && u.Port() != "443" {
		u.Scheme = "http"
	}
	u.Path = strings.TrimRight(u.Path, "/")
	if strings.Contains(u.Path, "/models/") && strings.Contains(u.Path, ":") {
		u.Path, u.RawQuery = withoutModelCall(u.Path), ""
	}
	// An endpoint at the root stays, since it shows that the API has no /v1.
	if u.Path == "" {
		u.Path = "/v1"
	} else if base := trimEndpoint(u.Path); base != "" {
		u.Path = base
	}
	return u.String(), nil
}

// withoutModelCall takes an ending such as /publishers/google/models/ID:generateContent off a path.
func withoutModelCall(path string) string {
	path, _, _ = strings.Cut(path, "/models/")
	path, _, _ = strings.Cut(path, "/publishers/")
	return path
}

func trimEndpoint(path string) string {
	for _, endpoint := range endpointPaths {
		if base, found := strings.CutSuffix(path, endpoint); found {
			return base
		}
	}
	return path
}

func holdsSecret(u *url.URL) bool {
	for name := range u.Query() {
		if name = strings.ToLower(name); strings.HasSuffix(name, "key") || strings.HasSuffix(name, "token") {
			return true
		}
	}
	return u.User != nil
}

// Origin returns the scheme, host and port of a URL, or "" if it is not one.
func Origin(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil {
		return ""
	}
	return originOf(u)
}

func originOf(u *url.URL) string {
	if u.Host == "" {
		return ""
	}
	defaultPort := ":443"
	if u.Scheme == "http" {
		defaultPort = ":80"
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}

// CheckKeyTransport refuses a URL that would carry a key over the public internet in the clear.
func CheckKeyTransport(rawURL string) error {
	u, err := url.Parse(rawURL)
	if err != nil {
		return errors.New("the URL is not valid")
	}
	if u.Scheme == "https" || isPrivate(u.Hostname()) {
		return nil
	}
	return fmt.Errorf("a key is not sent to %s over plain HTTP; use https://, or the server's private address", u.Hostname())
}

func isLoopback(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback() || addr.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

func isPrivate(host string) bool {
	host = strings.ToLower(host)
	if isLoopback(host) {
		return true
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		sharedSpace := netip.MustParsePrefix("100.64.0.0/10") // Mesh VPNs use these addresses.
		return addr.IsPrivate() || addr.IsLinkLocalUnicast() || sharedSpace.Contains(addr.Unmap())
	}
	if !strings.Contains(host, ".") {
		// Resolvers read a bare number as an address, which may be public.
		return host != "" && (host[0] < '0' || host[0] > '9')
	}
	return slices.ContainsFunc([]string{".local", ".lan", ".internal", ".home.arpa", ".ts.net"}, func(suffix string) bool {
		return strings.HasSuffix(host, suffix)
	})
}
