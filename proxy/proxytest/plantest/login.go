package plantest

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// AccountID names the backend's one account.
const AccountID = "acct-made-up"

// issue makes a new token, which is an unsigned JWT, the only valid one.
func (b *Backend) issue() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	claims := fmt.Sprintf(`{"jti":"%d","email":"user@example.com","exp":%d,"https://api.openai.com/auth":{"chatgpt_plan_type":"pro","chatgpt_account_id":%q,"chatgpt_user_id":"user-made-up"}}`,
		len(b.tokens), time.Now().Add(time.Hour).Unix(), AccountID)
	encode := base64.RawURLEncoding.EncodeToString
	token := encode([]byte(`{"alg":"none"}`)) + "." + encode([]byte(claims)) + ".c2ln"
	b.tokens, b.revoked = append(b.tokens, token), false
	return token
}

func (b *Backend) accepts(token string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return !b.revoked && token == b.tokens[len(b.tokens)-1]
}

// Tokens returns every token that was issued, the present one last.
func (b *Backend) Tokens() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.tokens)
}

// Revoke refuses the present token, so that it must be renewed.
func (b *Backend) Revoke() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.revoked = true
}

func (b *Backend) renew(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, fmt.Sprintf(`{"id_token":%[1]q,"access_token":%[1]q,"refresh_token":"refresh-made-up"}`, b.issue()))
}

func (b *Backend) describeAccount(w http.ResponseWriter, _ *http.Request) {
	// Codex takes only https here.
	origin := strings.Replace(b.Origin, "http:", "https:", 1)
	answer(w, http.StatusOK, fmt.Sprintf(`{"accounts":[{"id":%[1]q,"plan_type":"pro","workspace_backend_origin":%q,"account_routing_override":%q}],"account_ordering":[%[1]q],"default_account_id":%[1]q}`,
		AccountID, origin, cmp.Or(b.Region, "NO_CONSTRAINT")))
}

// AuthFile returns an auth.json that logs Codex in to the account. Use it only
// together with CodexConfig and CodexVariable, which keep Codex off the real hosts.
func (b *Backend) AuthFile() string {
	tokens := b.Tokens()
	return fmt.Sprintf(`{"auth_mode":"chatgpt","OPENAI_API_KEY":null,"last_refresh":%q,"tokens":{"id_token":%[2]q,"access_token":%[2]q,"refresh_token":"refresh-made-up","account_id":%q}}`,
		time.Now().UTC().Format(time.RFC3339), tokens[len(tokens)-1], AccountID)
}

// CodexConfig returns the line for the top of config.toml that points Codex's account calls here.
func (b *Backend) CodexConfig() string {
	return fmt.Sprintf("chatgpt_base_url = %q\n", b.Origin+"/backend-api/")
}

// CodexVariable returns the environment entry that points Codex's renewals here.
func (b *Backend) CodexVariable() string {
	return "CODEX_REFRESH_TOKEN_URL_OVERRIDE=" + b.Origin + "/oauth/token"
}
