package search

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"patchbay/proxy/gateway"
)

// Provider is a search service that Client can use.
type Provider struct {
	ID       string
	Name     string
	URL      string // empty: the user runs their own
	KeyPage  string
	NeedsKey bool

	path      string
	keyHeader string // empty: a bearer token
	call      func(endpoint, query string) gateway.Call
}

// Providers lists the search services.
func Providers() []Provider {
	return []Provider{
		{ID: "tavily", Name: "Tavily", URL: "https://api.tavily.com", KeyPage: "https://app.tavily.com", NeedsKey: true, path: "/search", call: tavilyCall},
		{ID: "brave", Name: "Brave", URL: "https://api.search.brave.com", KeyPage: "https://api-dashboard.search.brave.com", NeedsKey: true, path: "/res/v1/web/search", keyHeader: "X-Subscription-Token", call: braveCall},
		{ID: "searxng", Name: "SearXNG", path: "/search", call: searxngCall},
	}
}

// FindProvider looks a provider up by id, in any case.
func FindProvider(id string) (Provider, error) {
	for _, provider := range Providers() {
		if strings.EqualFold(provider.ID, strings.TrimSpace(id)) {
			return provider, nil
		}
	}
	return Provider{}, fmt.Errorf("unknown search provider %q; choose tavily, brave or searxng", id)
}

// Endpoint returns the address to search at. The user's URL may be empty for
// the provider's own, a server's root, or the whole address.
func (p Provider) Endpoint(userURL string) (string, error) {
	if userURL = strings.TrimSpace(userURL); userURL == "" {
		if p.URL == "" {
			return "", errors.New(p.Name + " needs the address of your server; set search.url")
		}
		return p.URL + p.path, nil
	}
	parsed, err := gateway.ParseURL(userURL)
	if err != nil {
		return "", err
	}
	address, err := url.Parse(parsed)
	if err != nil {
		return "", err
	}
	// ParseURL gives a bare host the /v1 of model gateways.
	if address.Path == "/v1" {
		address.Path = ""
	}
	if !strings.HasSuffix(address.Path, "/search") {
		address.Path = strings.TrimSuffix(address.Path, "/res/v1") + p.path
	}
	return address.String(), nil
}

func tavilyCall(endpoint, query string) gateway.Call {
	// Search has made the query valid UTF-8, so this cannot fail.
	body, _ := json.Marshal(struct {
		Query      string `json:"query"`
		MaxResults int    `json:"max_results"`
	}{query, mostResults})
	return gateway.Call{Method: http.MethodPost, URL: endpoint, Body: [][]byte{body}}
}

func braveCall(endpoint, query string) gateway.Call {
	return getCall(endpoint, map[string]string{"q": query, "count": strconv.Itoa(mostResults), "text_decorations": "false"})
}

func searxngCall(endpoint, query string) gateway.Call {
	return getCall(endpoint, map[string]string{"q": query, "format": "json"})
}

// getCall keeps the endpoint's own parameters, such as SearXNG's choice of engines.
func getCall(endpoint string, parameters map[string]string) gateway.Call {
	base, own, _ := strings.Cut(endpoint, "?")
	values, _ := url.ParseQuery(own)
	for name, value := range parameters {
		values.Set(name, value)
	}
	return gateway.Call{Method: http.MethodGet, URL: base + "?" + values.Encode()}
}
