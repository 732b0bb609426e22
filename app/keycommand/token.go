package keycommand

import (
	"cmp"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// token is a key with its times. Both are zero for a key that is used until a gateway refuses it.
type token struct {
	key              string
	renewAt, expires time.Time
}

const (
	// renewalLead is shorter than the five minutes within which az stops handing out the token that it has cached.
	renewalLead = 3 * time.Minute
	// A Google token lasts an hour and does not show its age. gcloud hands one out until it has under four minutes left.
	googlePrefix, googleRenewal, googleLifetime = "ya29.", 3 * time.Minute, time.Hour
)

// printedToken is the JSON that az and OAuth tools print.
type printedToken struct {
	Access    string         `json:"access_token,case:ignore"`
	Token     string         `json:"token"`
	ExpiresIn jsontext.Value `json:"expires_in"`
	ExpiresOn jsontext.Value `json:"expires_on"`
	ExpiresAt jsontext.Value `json:"expires_at,case:ignore"`
}

// parseToken reads a command's output. Its errors never quote it.
func parseToken(output string, now time.Time, clean func(string) (string, error)) (token, error) {
	output = strings.TrimSpace(strings.TrimPrefix(output, "\ufeff"))
	var printed printedToken
	if strings.HasPrefix(output, "{") {
		if json.Unmarshal([]byte(output), &printed) != nil || printed.Access+printed.Token == "" {
			return token{}, errors.New("the key command printed JSON without an access_token or token")
		}
		output = cmp.Or(printed.Access, printed.Token)
	}
	key, err := clean(output)
	if err != nil || key == "" || strings.Contains(key, " ") {
		return token{}, errors.New("the key command printed something other than one key on one line")
	}
	expires := cmp.Or(printed.expiry(now), jwtExpiry(key))
	switch {
	case expires.After(now):
		return token{key, expires.Add(-min(renewalLead, expires.Sub(now)/2)), expires}, nil
	case strings.HasPrefix(key, googlePrefix):
		return token{key, now.Add(googleRenewal), now.Add(googleLifetime)}, nil
	}
	// A token that looks expired already may only show that this computer's clock is wrong.
	return token{key: key}, nil
}

func (p printedToken) expiry(now time.Time) time.Time {
	if seconds, err := strconv.ParseInt(unquoted(p.ExpiresIn), 10, 32); err == nil {
		return now.Add(time.Duration(seconds) * time.Second)
	}
	return cmp.Or(parseTime(p.ExpiresOn), parseTime(p.ExpiresAt))
}

func jwtExpiry(key string) time.Time {
	var claims struct {
		Expires jsontext.Value `json:"exp"`
	}
	if parts := strings.Split(key, "."); len(parts) == 3 {
		// A key that only looks like a JWT has no expiry.
		payload, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
		_ = json.Unmarshal(payload, &claims)
	}
	return parseTime(claims.Expires)
}

// parseTime reads Unix seconds or RFC 3339, and returns the zero time for anything else.
func parseTime(value jsontext.Value) time.Time {
	if seconds, err := strconv.ParseFloat(unquoted(value), 64); err == nil {
		return time.Unix(int64(seconds), 0)
	}
	when, _ := time.Parse(time.RFC3339, unquoted(value))
	return when
}

func unquoted(value jsontext.Value) string { return strings.Trim(string(value), `"`) }
