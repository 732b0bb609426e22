package settings

import (
	"errors"
	"strings"
	"testing"
)

func TestKeysTakeValuesAsTyped(t *testing.T) {
	for _, c := range []struct{ key, typed, want string }{
		{"listen", "9000", "127.0.0.1:9000"},
		{"LISTEN", " http://localhost:9000/v1 ", "127.0.0.1:9000"},
		{"listen", "[::1]:9000", "[::1]:9000"},
		{"listen", "default", DefaultListen},
		{"vision-model", "WORK/a/b", "work/a/b"},
		{"vision_model", "off", ""},
		{"search_provider", "Brave", "brave"},
		{"search.provider", "none", "off"},
		{"search.url", "localhost:8888/", "http://localhost:8888"},
		{"search.key_env", "$TAVILY_API_KEY", "TAVILY_API_KEY"},
		{"show_codex_models", "No", "false"},
		{"stall_limit", "90", "1m30s"},
		{"stall_limit", "5 minutes", "5m"},
		{"wait_limit", "2 min", "2m"},
		{"wait-limit", " OFF ", "off"},
		{"wait_limit", "0", "off"},
		{"wait_limit", "default", ""},
		{"capture", "on", "15m"},
		{"capture", "2h", "2h"},
		{"capture", "off", "off"},
	} {
		s, key := must(homeWith(t, sample()).Load()), must(FindKey(c.key))
		if err := errors.Join(key.Set(s, c.typed), s.Validate()); err != nil || key.Get(s) != c.want {
			t.Errorf("%s %q: got %q, %v; want %q", c.key, c.typed, key.Get(s), err, c.want)
		}
	}
}

func TestKeysRefuseWithTheCause(t *testing.T) {
	for _, c := range []struct{ key, typed, want string }{
		{"listen", "0.0.0.0:9000", "loopback"},
		{"listen", "[::]:9000", "loopback"},
		{"listen", "192.168.1.2:9000", "loopback"},
		{"listen", "example.com:9000", "loopback"},
		{"listen", "70000", "port"},
		{"listen", "127.0.0.1", "port"},
		{"vision_model", "large", "GATEWAY/MODEL"},
		{"auto_review_model", "nowhere/m", "the gateways are local, work"},
		{"search.provider", "bing", "tavily"},
		{"search.key_env", "tvly-planted", "not the key itself"},
		{"search.key_env", "gsk_planted0123456789ABCDEFGHIJ", "not the key itself"},
		{"search.url", "https://me:planted@example.com", "password"},
		{"stall_limit", "10ms", "at least"},
		{"stall_limit", "-5s", "length of time"},
		{"wait_limit", "forever", "or off"},
		{"capture", "100h", "at most 24h"},
	} {
		err := must(FindKey(c.key)).Set(must(homeWith(t, sample()).Load()), c.typed)
		field, ok := errors.AsType[*FieldError](err)
		if !ok || field.Field != c.key || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "planted") {
			t.Errorf("%s %q: got %v, want %q", c.key, c.typed, err, c.want)
		}
	}
}
