package search

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const testKey = "search-key-0123456789"

// start returns a client whose server gives one answer, and what that server was asked.
func start(t *testing.T, provider string, status int, answer string) (*Client, *string) {
	t.Helper()
	asked := new(string)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		*asked = strings.Join([]string{r.Method, r.RequestURI, r.Header.Get("Authorization"), r.Header.Get("X-Subscription-Token"), string(body)}, "|")
		w.WriteHeader(status)
		fmt.Fprint(w, answer)
	}))
	t.Cleanup(server.Close)
	return &Client{Provider: provider, URL: server.URL, Key: func(context.Context) (string, error) { return testKey, nil }}, asked
}

func TestProviders(t *testing.T) {
	for _, test := range []struct{ provider, answer, asked string }{
		{"tavily", `{"results":[{"title":"Go","url":"https://go.example/","content":"a <b> & c","score":0.9,"raw_content":null}]}`,
			`POST|/search|Bearer ` + testKey + `||{"query":"go & \"json\" 速度","max_results":8}`},
		{"Brave", `{"type":"search","web":{"results":[{"title":"Go","url":"https://go.example/","description":"<strong>a</strong> &lt;b&gt; &amp; c"}]}}`,
			`GET|/res/v1/web/search?count=8&q=go+%26+%22json%22+%E9%80%9F%E5%BA%A6&text_decorations=false||` + testKey + `|`},
		{"searxng", `{"results":[{"title":"No address"},{"title":"Go","url":"https://go.example/","content":"a <b> & c"}],"unresponsive_engines":[["one","timeout"]]}`,
			`GET|/search?format=json&q=go+%26+%22json%22+%E9%80%9F%E5%BA%A6|||`},
	} {
		client, asked := start(t, test.provider, http.StatusOK, test.answer)
		results, err := client.Search(t.Context(), " go & \"json\"\n速度")
		if diff := cmp.Diff([]Result{{"Go", "https://go.example/", "a <b> & c"}}, results); diff != "" || err != nil || *asked != test.asked {
			t.Errorf("%s was asked %s: %v\n%s", test.provider, *asked, err, diff)
		}
	}
}

func TestFailuresSayWhy(t *testing.T) {
	for _, test := range []struct {
		provider     string
		status       int
		answer, want string
	}{
		{"tavily", 401, `{"detail":{"error":"Bad key ` + testKey + `"}}`, "Tavily search failed: HTTP 401: Bad key [redacted]"},
		{"brave", 422, `{"error":{"code":"SUBSCRIPTION_TOKEN_INVALID","detail":"The token is invalid."}}`, "The token is invalid."},
		{"brave", 502, `<html>`, "Bad Gateway"},
		{"searxng", 403, `<html>`, "search.formats"},
		{"searxng", 200, `<html>`, "check search.url"},
		{"tavily", 200, `{"hello":"world"}`, "check search.url"},
		{"searxng", 200, `{"results":[],"unresponsive_engines":[["one","CAPTCHA"]]}`, "CAPTCHA"},
		{"bing", 200, ``, "tavily, brave or searxng"},
	} {
		client, _ := start(t, test.provider, test.status, test.answer)
		if _, err := client.Search(t.Context(), "go"); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s %d: error %v, want one with %q", test.provider, test.status, err, test.want)
		}
	}
}

func TestNothingFoundIsNoFailure(t *testing.T) {
	for provider, answer := range map[string]string{"brave": `{"type":"search"}`, "searxng": `{"results":[],"unresponsive_engines":[]}`} {
		client, _ := start(t, provider, http.StatusOK, answer)
		if results, err := client.Search(t.Context(), "go"); len(results) != 0 || err != nil {
			t.Errorf("%s: %v, %v", provider, results, err)
		}
	}
}

func TestNothingIsSentWithoutAQueryOrKey(t *testing.T) {
	client, asked := start(t, "tavily", http.StatusOK, "")
	_, noQuery := client.Search(t.Context(), " \n")
	client.Key = nil
	_, noKey := client.Search(t.Context(), "go")
	if noQuery == nil || noKey == nil || !strings.Contains(noKey.Error(), "no search key") || *asked != "" {
		t.Errorf("errors %v and %v after %q", noQuery, noKey, *asked)
	}
}

func TestQueriesAndResultsAreBounded(t *testing.T) {
	long := `{"url":"https://go.example/","content":"` + strings.Repeat("é", 5000) + `"}`
	client, asked := start(t, "searxng", http.StatusOK, `{"results":[`+strings.Repeat(long+",", 30)+long+`]}`)
	results, err := client.Search(t.Context(), strings.Repeat("w ", 500))
	if err != nil || len(results) != mostResults || results[0].Snippet != strings.Repeat("é", longestSnippet) || strings.Count(*asked, "w") != mostQueryWords {
		t.Errorf("%d results, %v, for %s", len(results), err, *asked)
	}
}

func TestEndpoint(t *testing.T) {
	for _, test := range []struct{ provider, typed, want string }{
		{"tavily", "", "https://api.tavily.com/search"},
		{"brave", "", "https://api.search.brave.com/res/v1/web/search"},
		{"brave", "https://relay.example/res/v1/", "https://relay.example/res/v1/web/search"},
		{"searxng", " localhost:8888/ ", "http://localhost:8888/search"},
		{"searxng", "https://home.example/searx/search?engines=one", "https://home.example/searx/search?engines=one"},
		{"searxng", "", ""},
		{"searxng", "ftp://home.example", ""},
	} {
		provider, _ := FindProvider(test.provider)
		if got, err := provider.Endpoint(test.typed); got != test.want || (err != nil) != (test.want == "") {
			t.Errorf("%s at %q: %q, %v; want %q", test.provider, test.typed, got, err, test.want)
		}
	}
}
