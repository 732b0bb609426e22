package proxy

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"patchbay/proxy/proxytest"
)

func TestCrowdedRequestsAreRefused(t *testing.T) {
	server, _ := testServer(t, &proxytest.Gateway{})
	crowd := func(entry string) string { return strings.Repeat(entry+",", 250_000) + entry }
	for members, cause := range map[string]string{
		`"input":[` + crowd("{}") + `]`:                        "250,000",
		`"input":[{"content":[` + crowd(`""`) + `]}]`:          "250,000",
		`"input":"hi","tools":[` + crowd(`{"name":"a"}`) + `]`: "250,000",
		`"input":"hi",` + crowd(`"a":1`):                       "250,000",

		`"input":"hi","tools":[{"type":"namespace","name":"n","description":"` + strings.Repeat("x", 1<<20) + `","tools":[` + strings.Repeat(`{"name":"t"},`, 64) + `{"name":"t"}]}]`: "64 MiB",
	} {
		want(t, call(server, "POST /v1/responses", strings.NewReader(`{"model":"patchbay",`+members+`}`)), 400, cause)
	}
}

func TestRefusalWhoseBodyNeverEndsIsShown(t *testing.T) {
	t.Parallel()
	silent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"error":{"message":"No such plan."}}`)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	defer silent.Close()
	server, config := testServer(t, &proxytest.Gateway{})
	config.Gateways["g"].URL, config.StallLimit = silent.URL, time.Hour
	want(t, call(server, "POST /v1/responses", strings.NewReader(hello)), 400, "No such plan")
}
