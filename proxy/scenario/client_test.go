package scenario

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type request struct {
	Model    string           `json:"model"`
	Stream   bool             `json:"stream,omitzero"`
	Input    []jsontext.Value `json:"input"`
	Tools    jsontext.Value   `json:"tools,omitzero"`
	Store    bool             `json:"store"`
	Include  []string         `json:"include"`
	CacheKey string           `json:"prompt_cache_key"`
	More     jsontext.Value   `json:"-"` // further members, as an object
}

func asking(text string) request {
	return request{Input: []jsontext.Value{message("user", text)}}
}

func message(role, text string) jsontext.Value {
	return fmt.Appendf(nil, `{"type":"message","role":%q,"content":[{"type":"input_text","text":%q}]}`, role, text)
}

// extend adds an answer to the history as Codex would, with output, which is
// JSON, as the result of each call.
func (req *request) extend(got answer, output string) {
	for _, item := range got.Output {
		req.Input = append(req.Input, item.raw)
	}
	for _, call := range got.calls() {
		req.Input = append(req.Input, fmt.Appendf(nil, `{"type":"%s_output","call_id":%q,"output":%s}`, call.Type, call.CallID, output))
	}
}

// answer is a final response object, or an HTTP error.
type answer struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Output []item `json:"output"`
	Error  struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage usage `json:"usage"`

	httpStatus int
	events     []event
}

type usage struct {
	Input        int `json:"input_tokens"`
	Output       int `json:"output_tokens"`
	Total        int `json:"total_tokens"`
	InputDetails struct {
		Cached int `json:"cached_tokens"`
	} `json:"input_tokens_details"`
}

type item struct {
	itemFields
	raw jsontext.Value
}

type itemFields struct {
	Type      string `json:"type"`
	ID        string `json:"id"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Arguments string `json:"arguments"`
	Input     string `json:"input"`
	Content   []part `json:"content"`
	Summary   []part `json:"summary"`
}

type part struct {
	Text string `json:"text"`
}

func (i *item) UnmarshalJSON(raw []byte) error {
	i.raw = bytes.Clone(raw)
	return json.Unmarshal(raw, &i.itemFields)
}

// text is what the item's deltas should add up to.
func (i item) text() string {
	text := i.Arguments + i.Input
	for _, p := range append(i.Summary, i.Content...) {
		text += p.Text
	}
	return text
}

func (a answer) textOf(kind string) (text string) {
	for _, item := range a.Output {
		if item.Type == kind {
			text += item.text()
		}
	}
	return text
}

func (a answer) calls() (calls []item) {
	for _, item := range a.Output {
		if item.CallID != "" {
			calls = append(calls, item)
		}
	}
	return calls
}

type client struct {
	http    *http.Client
	url     string
	stream  bool
	onEvent func(event) // may be nil
}

// post returns an error if the answer breaks the protocol, not if it reports a failure.
func (c client) post(ctx context.Context, path string, req request) (got answer, err error) {
	if req.Model == "" {
		req.Model = "patchbay"
	}
	req.Stream, req.Include, req.CacheKey = c.stream, []string{"reasoning.encrypted_content"}, req.CacheKey+"thread"
	body, err := json.Marshal(req)
	if err != nil {
		return got, err
	}
	if req.More != nil {
		body = fmt.Appendf(body[:len(body)-1], ",%s", req.More[1:])
	}
	call, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+path, bytes.NewReader(body))
	if err != nil {
		return got, err
	}
	call.Header = http.Header{
		"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"},
		"User-Agent": {"codex_cli_rs/0.177.4"}, "Session-Id": {req.CacheKey}, "Thread-Id": {req.CacheKey},
	}
	response, err := c.http.Do(call)
	if err != nil {
		return got, err
	}
	defer response.Body.Close()
	if c.stream && response.StatusCode == http.StatusOK {
		got, err = c.readStream(response.Body)
	} else {
		err = json.UnmarshalRead(response.Body, &got)
	}
	got.httpStatus = response.StatusCode
	return got, err
}

func (c client) readStream(body io.Reader) (answer, error) {
	var events []event
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		data, ok := strings.CutPrefix(lines.Text(), "data: ")
		if !ok {
			continue
		}
		var e event
		if err := json.Unmarshal([]byte(data), &e); err != nil {
			return answer{}, fmt.Errorf("event %s: %w", data, err)
		}
		events = append(events, e)
		if c.onEvent != nil {
			c.onEvent(e)
		}
	}
	if err := lines.Err(); err != nil {
		return answer{}, err
	}
	return checkStream(events)
}
