package gateway

import (
	"net/netip"
	"net/url"
)

// OnLoopback reports whether a URL certainly names this computer, whatever a name server says.
func OnLoopback(rawURL string) bool {
	u, err := url.Parse(rawURL)
	if err != nil {
		return false
	}
	addr, err := netip.ParseAddr(u.Hostname())
	return err == nil && addr.IsLoopback() || u.Hostname() == "localhost"
}
