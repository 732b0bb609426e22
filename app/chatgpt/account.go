package chatgpt

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"patchbay/app/codexserver"
	"patchbay/proxy/gateway"
)

// claims are what a token says about itself. Only the backend checks them.
type claims struct {
	Expires int64 `json:"exp"`
	Account struct {
		ID      string `json:"chatgpt_account_id"`
		Plan    string `json:"chatgpt_plan_type"`
		FedRAMP bool   `json:"chatgpt_account_is_fedramp"`
	} `json:"https://api.openai.com/auth"`
}

// readClaims returns no claims for a token that is not a JWT.
func readClaims(token string) (c claims) {
	if parts := strings.Split(token, "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
		_ = json.Unmarshal(payload, &c)
	}
	return c
}

func (c claims) expiry() time.Time {
	if c.Expires == 0 {
		return time.Now().Add(keepAtMost + renewBefore)
	}
	return time.Unix(c.Expires, 0)
}

// headers returns what Codex would add for this account. A company's workspace
// may be tied to a region, so it is not served unless that rule is known and can be kept.
func (c claims) headers(codex *codexserver.Server, backendURL string) (map[string]string, error) {
	workspace, err := codex.Workspace()
	personal := slices.Contains([]string{"free", "go", "plus", "pro", "prolite", "promax"}, c.Account.Plan)
	if err != nil && !personal && !errors.Is(err, codexserver.ErrUnsupported) {
		return nil, fmt.Errorf("cannot tell where this ChatGPT workspace is served: %w", err)
	}
	// A backend on loopback stands in for every origin.
	if origin := gateway.Origin(workspace.Origin); origin != "" && origin != gateway.Origin(backendURL) && !gateway.OnLoopback(backendURL) {
		return nil, fmt.Errorf("this ChatGPT workspace is served from %s, and Patchbay sends the login only to %s", origin, gateway.Origin(backendURL))
	}
	headers := map[string]string{}
	if c.Account.ID != "" {
		headers["Chatgpt-Account-Id"] = c.Account.ID
	}
	if workspace.Region != "" && workspace.Region != "NO_CONSTRAINT" {
		headers["X-Openai-Account-Routing-Override"] = workspace.Region
	}
	if c.Account.FedRAMP {
		headers["X-Openai-Fedramp"] = "true"
	}
	return headers, nil
}
