package gateway

import "net/url"

// IsPrivate reports whether a URL names this computer or one on a private network.
func IsPrivate(rawURL string) bool {
	u, err := url.Parse(rawURL)
	return err == nil && isPrivate(u.Hostname())
}
