// Package search runs web searches for models whose gateway has none.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/gateway"
)

// Results stay in the thread for good, so they are kept small. The limits on a
// query are Brave's, the strictest of the three.
const (
	mostResults    = 8
	longestTitle   = 200
	longestSnippet = 1200
	longestURL     = 2000
	longestQuery   = 400
	mostQueryWords = 50
	largestAnswer  = 8 << 20
	timeout        = 30 * time.Second
)

// Result is one page that a search found.
type Result struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Snippet string `json:"snippet"`
}

// Client searches with one provider.
type Client struct {
	Provider string                                // a Provider's ID
	URL      string                                // empty: the provider's own
	Key      func(context.Context) (string, error) // called for every search; nil means no key
}

// Search returns the best few results. Its errors hold no key, and are fit to show to a model.
func (c *Client) Search(ctx context.Context, query string) ([]Result, error) {
	provider, err := FindProvider(c.Provider)
	if err != nil {
		return nil, err
	}
	endpoint, err := provider.Endpoint(c.URL)
	if err != nil {
		return nil, err
	}
	words := strings.Fields(strings.ToValidUTF8(query, ""))
	if len(words) == 0 {
		return nil, errors.New("the search query is empty")
	}
	query = shorten(strings.Join(words[:min(len(words), mostQueryWords)], " "), longestQuery)

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	server := &gateway.Gateway{Name: provider.Name, URL: endpoint, AuthHeader: provider.keyHeader, Secrets: c.secrets(provider)}
	results, err := ask(ctx, server, provider, provider.call(endpoint, query))
	if err != nil {
		return nil, fmt.Errorf("%s search failed: %s", provider.Name, shorten(server.Redact(ctx, err.Error()), 400))
	}
	return results, nil
}

func (c *Client) secrets(provider Provider) func(context.Context) (gateway.Secrets, error) {
	return func(ctx context.Context) (secrets gateway.Secrets, err error) {
		// A key left over from another provider must not reach a server that needs none.
		if !provider.NeedsKey {
			return secrets, nil
		}
		if c.Key != nil {
			secrets.Key, err = c.Key(ctx)
		}
		if err == nil && secrets.Key == "" {
			err = errors.New("no search key is set in Patchbay")
		}
		return secrets, err
	}
}

// answer covers all three providers: Brave nests its results under "web".
type answer struct {
	Type    string `json:"type"`
	Results []hit  `json:"results"`
	Web     struct {
		Results []hit `json:"results"`
	} `json:"web"`
	Unresponsive jsontext.Value `json:"unresponsive_engines"`
}

type hit struct {
	Title       string `json:"title"`
	URL         string `json:"url"`
	Content     string `json:"content"`
	Description string `json:"description"`
}

func ask(ctx context.Context, server *gateway.Gateway, provider Provider, call gateway.Call) ([]Result, error) {
	call.Header = http.Header{"Accept": {"application/json"}}
	response, err := server.Do(ctx, call)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, refusal(provider, response.StatusCode, body)
	}
	var a answer
	// Brave leaves "web" out when nothing matches.
	if json.Unmarshal(body, &a, jsontext.AllowInvalidUTF8(true)) != nil || a.Results == nil && a.Web.Results == nil && a.Type != "search" {
		return nil, errors.New("the answer is not a list of results; check search.url")
	}
	results := resultsOf(append(a.Results, a.Web.Results...))
	if len(results) == 0 && strings.Contains(string(a.Unresponsive), `"`) {
		return nil, fmt.Errorf("its engines did not answer: %s", a.Unresponsive)
	}
	return results, nil
}

func refusal(provider Provider, status int, body []byte) error {
	if status == http.StatusForbidden && provider.ID == "searxng" {
		return errors.New("HTTP 403; add json to search.formats in the server's settings.yml")
	}
	var reasons struct {
		Detail struct {
			Error string `json:"error"`
		} `json:"detail"` // Tavily
		Error struct {
			Detail string `json:"detail"`
		} `json:"error"` // Brave
	}
	_ = json.Unmarshal(body, &reasons) // any other body leaves just the status
	return fmt.Errorf("HTTP %d: %s", status, cmp.Or(reasons.Detail.Error, reasons.Error.Detail, http.StatusText(status)))
}

func resultsOf(hits []hit) []Result {
	var results []Result
	for _, h := range hits {
		if h.URL == "" || len(h.URL) > longestURL || len(results) == mostResults {
			continue
		}
		// Brave's description is HTML; the others' content is plain text.
		description := html.UnescapeString(strings.NewReplacer("<strong>", "", "</strong>", "").Replace(h.Description))
		results = append(results, Result{Title: shorten(h.Title, longestTitle), URL: h.URL, Snippet: shorten(cmp.Or(h.Content, description), longestSnippet)})
	}
	return results
}

func shorten(text string, characters int) string {
	return fmt.Sprintf("%.*s", characters, strings.TrimSpace(text))
}
