// Package chatgpt borrows the ChatGPT login of the user's own Codex. Codex
// supplies and renews the token; it is held here in memory and nowhere else.
package chatgpt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"patchbay/app/codexconfig"
	"patchbay/app/codexserver"
	"patchbay/proxy/gateway"
)

const (
	// askLimit covers a start of Codex and one renewal.
	askLimit = 45 * time.Second
	// keepAtMost bounds how long a logout goes unnoticed where Codex keeps its login in a keyring.
	keepAtMost = 10 * time.Minute
	// keepAtLeast spares a burst of requests one start of Codex each.
	keepAtLeast = 3 * time.Second
	// renewBefore is how long before its expiry a token is replaced.
	renewBefore = time.Minute
)

// The reasons why Codex has no token to give.
var (
	ErrLoggedOut = errors.New("no ChatGPT login was found in Codex; run `codex login` and choose ChatGPT")
	ErrExpired   = errors.New("the ChatGPT login of Codex has expired; run `codex login` again")
	ErrAPIKey    = errors.New("the login of Codex is an API key, not a ChatGPT plan; run `codex login` and choose ChatGPT, or add the key as a gateway with the preset openai")
)

// Login is the one account that Codex is logged in to. It is safe for concurrent use.
type Login struct {
	Codex codexserver.Program
	URL   string // of the plan's backend

	mu    sync.Mutex
	held  grant
	err   error
	until time.Time
	stamp string
}

// grant is what one run of Codex gave.
type grant struct {
	secrets      gateway.Secrets
	expires      time.Time
	codexVersion string
}

// Secrets returns the token, and the headers that name its account.
func (l *Login) Secrets(ctx context.Context) (gateway.Secrets, error) {
	held, err := l.get(ctx, "")
	return held.secrets, err
}

// Refresh has Codex replace a token that the backend has just refused. Secrets gives the outcome.
func (l *Login) Refresh(ctx context.Context, refused string) { _, _ = l.get(ctx, refused) }

// CodexVersion returns the release of the Codex that holds the login.
func (l *Login) CodexVersion(ctx context.Context) (string, error) {
	held, err := l.get(ctx, "")
	return held.codexVersion, err
}

// get lets a caller give up without ending Codex, which would lose the login in the middle of a renewal.
func (l *Login) get(ctx context.Context, refused string) (grant, error) {
	done := make(chan error, 1)
	var got grant
	go func() {
		var err error
		got, err = l.current(context.WithoutCancel(ctx), refused)
		done <- err
	}()
	select {
	case err := <-done:
		return got, err
	case <-ctx.Done():
		return grant{}, ctx.Err()
	}
}

func (l *Login) current(ctx context.Context, refused string) (grant, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	wasRefused := refused != "" && refused == l.held.secrets.Key
	if !wasRefused && time.Now().Before(l.until) && l.stamp == loginStamp() {
		return l.held, l.err
	}
	l.held, l.err = l.ask(ctx, refused)
	l.stamp = loginStamp()
	keep := max(time.Until(l.held.expires)-renewBefore, keepAtLeast)
	if l.err != nil {
		keep = keepAtLeast
	} else if l.stamp == "" {
		keep = min(keep, keepAtMost)
	}
	// Without its monotonic part the time also passes while the computer sleeps.
	l.until = time.Now().Add(keep).Round(0)
	return l.held, l.err
}

// loginStamp changes when Codex logs in, out or anew. The file is never opened.
func loginStamp() string {
	home, _ := codexconfig.Home()
	info, err := os.Stat(filepath.Join(home, "auth.json"))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size())
}

func (l *Login) ask(ctx context.Context, refused string) (grant, error) {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	// At its start Codex would fetch models from openai_base_url, which the user may have pointed anywhere,
	// and cache them in the place of Patchbay's. A scheme that it cannot use keeps it from both.
	codex, err := l.Codex.Start(ctx, `model_provider="openai"`, `openai_base_url="none://patchbay"`)
	if err != nil {
		return grant{}, err
	}
	defer codex.Close()
	token, err := tokenOf(codex, refused)
	if err != nil {
		return grant{}, err
	}
	account := readClaims(token)
	headers, err := account.headers(codex, l.URL)
	if err != nil {
		return grant{}, err
	}
	return grant{gateway.Secrets{Key: token, Headers: headers}, account.expiry(), codex.Version}, nil
}

func tokenOf(codex *codexserver.Server, refused string) (string, error) {
	auth, err := codex.Auth(false)
	// Another Codex may have renewed the token already, so a renewal is the second resort.
	if err == nil && auth.Token != "" && (auth.Token == refused || time.Until(readClaims(auth.Token).expiry()) < renewBefore) {
		auth, err = codex.Auth(true)
	}
	switch {
	case errors.Is(err, codexserver.ErrUnsupported):
		return "", fmt.Errorf("this release of Codex (%s) does not lend its login, as it lacks getAuthStatus; update Codex and Patchbay", codex.Version)
	case err != nil:
		return "", err
	case auth.Method == "":
		return "", ErrLoggedOut
	case auth.Method != "chatgpt" && auth.Method != "chatgptAuthTokens":
		return "", ErrAPIKey
	case auth.Token == "":
		return "", ErrExpired
	}
	return auth.Token, nil
}
