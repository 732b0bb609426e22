//go:build unix

package chatgpt

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"patchbay/app/codexserver"
)

// scriptedCodex answers each call with the file named after it, and notes each start.
// The tests in app/e2e use the real Codex; these are for answers that it cannot be made to give.
const scriptedCodex = `#!/bin/sh
cd "$CODEX_HOME"
echo start >>starts
id=0
while read -r line; do
	id=$((id + 1))
	case $line in
	*initialize*) answer='"result":{"userAgent":"patchbay/9.8.7 (Linux)"}' ;;
	*'"refreshToken":true'*) read -r answer <renewed ;;
	*getAuthStatus*) read -r answer <auth ;;
	*) read -r answer <account ;;
	esac
	echo '{"method":"a/notification"}'
	echo "{\"id\":$id,$answer}"
done
`

func token(plan string, life time.Duration) string {
	claims := fmt.Sprintf(`{"exp":%d,"https://api.openai.com/auth":{"chatgpt_account_id":"acct","chatgpt_plan_type":%q}}`, time.Now().Add(life).Unix(), plan)
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
}

func loggedIn(token string) string {
	return fmt.Sprintf(`"result":{"authMethod":"chatgpt","authToken":%q}`, token)
}

func write(t *testing.T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(os.Getenv("CODEX_HOME"), name), []byte(text+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
}

func newLogin(t *testing.T, answers map[string]string) *Login {
	home := t.TempDir()
	t.Setenv("CODEX_HOME", home)
	t.Setenv("PATH", home)
	write(t, map[string]string{"codex": scriptedCodex, "account": `"result":{}`})
	write(t, answers)
	return &Login{Codex: codexserver.Program{DataDir: home}, URL: "https://plan.example/backend-api/codex"}
}

func starts() int {
	log, _ := os.ReadFile(filepath.Join(os.Getenv("CODEX_HOME"), "starts"))
	return strings.Count(string(log), "\n")
}

func TestManyRequestsShareOneRunOfCodexAndOneRenewal(t *testing.T) {
	first, second := token("pro", time.Hour), token("pro", 2*time.Hour)
	login := newLogin(t, map[string]string{"auth": loggedIn(first), "renewed": loggedIn(second)})
	for run, refused := range []string{"", first} {
		var requests sync.WaitGroup
		for range 20 {
			requests.Go(func() {
				login.Refresh(t.Context(), refused)
				secrets, err := login.Secrets(t.Context())
				if err != nil || secrets.Key != []string{first, second}[run] || secrets.Headers["Chatgpt-Account-Id"] != "acct" {
					t.Errorf("got %v, %v", secrets, err)
				}
			})
		}
		requests.Wait()
		if starts() != run+1 {
			t.Errorf("Codex was started %d times, want %d", starts(), run+1)
		}
	}
	if version, _ := login.CodexVersion(t.Context()); version != "9.8.7" {
		t.Errorf("the version is %q", version)
	}
}

func TestALogoutIsNoticedAtOnce(t *testing.T) {
	login := newLogin(t, map[string]string{"auth": loggedIn(token("pro", time.Hour)), "auth.json": "never read"})
	if _, err := login.Secrets(t.Context()); err != nil {
		t.Fatal(err)
	}
	write(t, map[string]string{"auth": `"result":{"authMethod":null}`, "auth.json": ""})
	if secrets, err := login.Secrets(t.Context()); err == nil || secrets.Key != "" {
		t.Errorf("after a logout: %v, %v", secrets, err)
	}
}

func TestEachReasonForNoTokenIsNamed(t *testing.T) {
	company := loggedIn(token("enterprise", time.Hour))
	for want, answers := range map[string]map[string]string{
		"(9.8.7) does not lend its login":        {"auth": "\"error\":{\"code\":-32600,\"message\":\"Invalid request: unknown variant `getAuthStatus`\"}"},
		"has expired":                            {"auth": loggedIn(token("pro", -time.Hour)), "renewed": loggedIn("")},
		"a form that Patchbay does not know":     {"auth": `"result":{"authMethod":"chatgpt","authToken":["secret"]}`},
		"is served from https://us.plan.example": {"auth": company, "account": `"result":{"workspaceRouting":{"backendOrigin":"https://us.plan.example"}}`},
		"cannot tell where":                      {"auth": company, "account": `"error":{"code":-32603,"message":"down"}`},
		"(Error: bad config.toml)":               {"codex": "#!/bin/sh\necho 'Error: bad config.toml\nkey = secret' >&2"},
	} {
		secrets, err := newLogin(t, answers).Secrets(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") || secrets.Key != "" {
			t.Errorf("got %v, %v; want %q", secrets, err, want)
		}
	}
}
