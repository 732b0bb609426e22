package proxy

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
)

// Proof is what a listener that holds token answers to nonce. It lets a caller
// know Patchbay from another program on the port without giving the token away.
func Proof(token, nonce string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(nonce))
	return hex.EncodeToString(mac.Sum(nil))
}
