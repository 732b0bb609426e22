package keycommand

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func trim(text string) (string, error) {
	if strings.Contains(text, "\n") {
		return "", errors.New("several lines")
	}
	return text, nil
}

func jwt(expires time.Time) string {
	return "e30." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp":%d}`, expires.Unix())) + ".c2ln"
}

// counting returns a source whose command takes a second and prints what print returns.
func counting(output func(run int32) (string, error)) (*Source, *atomic.Int32) {
	var runs atomic.Int32
	return &Source{clean: trim, run: func(string) (string, error) {
		time.Sleep(time.Second)
		return output(runs.Add(1))
	}}, &runs
}

func TestOneRunServesManyRequestsAndOneMoreFollowsARefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source, runs := counting(func(run int32) (string, error) { return fmt.Sprint("key-", run), nil })
		for _, want := range []string{"key-1", "key-2"} {
			var requests sync.WaitGroup
			for range 20 {
				requests.Go(func() {
					if want == "key-2" {
						source.Refuse(t.Context(), "key-1")
					}
					if key, err := source.Key(t.Context()); key != want {
						t.Errorf("got %q, %v", key, err)
					}
				})
			}
			requests.Wait()
			time.Sleep(24 * time.Hour)
		}
		source.Refuse(t.Context(), "key-1")
		if key, _ := source.Key(t.Context()); key != "key-2" || runs.Load() != 2 {
			t.Errorf("%q after %d runs", key, runs.Load())
		}
	})
}

func TestTokenIsRenewedBeforeItExpiresWithoutAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source, runs := counting(func(int32) (string, error) { return jwt(time.Now().Add(time.Hour)), nil })
		_, _ = source.Key(t.Context())
		for range 179 {
			time.Sleep(time.Minute)
			asked := time.Now()
			if key, err := source.Key(t.Context()); err != nil || !jwtExpiry(key).After(asked) || time.Since(asked) > 0 {
				t.Fatalf("at %s: %v, expiring at %s, after %s", asked, err, jwtExpiry(key), time.Since(asked))
			}
		}
		time.Sleep(24 * time.Hour)
		if runs.Load() != 4 {
			t.Errorf("%d runs in three busy hours and an idle day", runs.Load())
		}
		if key, _ := source.Key(t.Context()); !jwtExpiry(key).After(time.Now()) {
			t.Error("an expired token was used")
		}
	})
}

func TestFailedRenewalKeepsAValidTokenAndIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source, runs := counting(func(run int32) (string, error) {
			if run == 2 || run == 3 {
				return "", errors.New("run gcloud auth login")
			}
			return jwt(time.Now().Add(time.Hour)), nil
		})
		for _, step := range []struct {
			wait  time.Duration
			fails bool
		}{{0, false}, {58 * time.Minute, false}, {3 * time.Minute, true}, {0, true}, {failureLifetime, false}} {
			time.Sleep(step.wait)
			if _, err := source.Key(t.Context()); (err != nil) != step.fails {
				t.Errorf("%+v: %v", step, err)
			}
		}
		if runs.Load() != 4 {
			t.Errorf("%d runs", runs.Load())
		}
	})
}

func TestOutputsOfCommonTools(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	for output, lifetime := range map[string]time.Duration{
		"\ufeffsecret\r\n": 0,
		`{"accessToken":"secret","expiresOn":"2027-01-15 09:00:00.000000","expires_on":1800000600}`: 10 * time.Minute,
		`{"access_token":"secret","expires_in":"90"}`:                                               90 * time.Second,
		`{"token":"secret","expiresAt":"2027-01-15T09:00:00Z"}`:                                     time.Hour,
	} {
		got, err := parseToken(output, now, trim)
		if err != nil || got.key != "secret" || max(0, got.expires.Sub(now)) != lifetime {
			t.Errorf("%q: %+v, %v", output, got, err)
		}
	}
	if got, _ := parseToken("ya29.secret", now, trim); got.renewAt.Sub(now) != googleRenewal {
		t.Errorf("Google's token: %+v", got)
	}
	for _, output := range []string{"secret\nuser: me", "Please sign in, secret", `{"password":"secret"}`, `{"secret`} {
		if _, err := parseToken(output, now, trim); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", output, err)
		}
	}
}

func TestSplit(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	t.Setenv("USERPROFILE", "/home/me")
	for line, want := range map[string][]string{
		`op read "Ann’s “a”" “Bo’s” Cy’s`:          {"op", "read", "Ann’s “a”", "Bo’s", "Cy’s"},
		" op  read\t“op://My Vault/key” \r\n":      {"op", "read", "op://My Vault/key"},
		`'/opt/my tools/token' 'it'"'"'s' "" a\ b`: {"/opt/my tools/token", "it's", "", "a b"},
		`~/bin/key $HOME ; "a\"b\c"`:               {"/home/me/bin/key", "$HOME", ";", `a"b\c`},
		`key "open`:                                nil,
		`"" x`:                                     nil,
	} {
		if got, err := split(line, true); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: %q, %v", line, got, err)
		}
	}
	if got, _ := split(`"C:\Program Files\key.exe" \\server\share`, false); !slices.Equal(got, []string{`C:\Program Files\key.exe`, `\\server\share`}) {
		t.Errorf("on Windows: %q", got)
	}
}
