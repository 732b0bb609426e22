package proxy

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/record"
)

// Proof is what a listener that holds token answers to nonce. It lets a caller
// know Patchbay from another program on the port without giving the token away.
func Proof(token, nonce string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(nonce))
	return hex.EncodeToString(mac.Sum(nil))
}

// isLocal keeps out web pages, including those whose own name resolves to 127.0.0.1.
func isLocal(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return false
	}
	host := (&url.URL{Host: r.Host}).Hostname()
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback() || strings.EqualFold(host, "localhost")
}

func hasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	matches := subtle.ConstantTimeCompare([]byte(strings.TrimSpace(given)), []byte(token)) == 1
	return matches && token != "" && strings.EqualFold(scheme, "Bearer")
}

func refuse(w http.ResponseWriter, status int, message string) {
	responses.WriteError(w, &conv.Error{Fault: record.BadRequest, Status: status, Message: message})
}
