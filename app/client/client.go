// Package client reads the status and the activity of the running proxy, from
// any process.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/app/activity"
	"patchbay/app/health"
	"patchbay/app/process"
	"patchbay/app/remedy"
	"patchbay/app/store"
	"patchbay/app/usage"
	"patchbay/proxy/record"
)

const (
	answerLimit    = 5 * time.Second
	reconnectAfter = time.Second
)

// Client reaches the proxy of one installation. It is safe for concurrent use.
type Client struct{ store *store.Store }

// New returns the client of the installation that files holds.
func New(files *store.Store) *Client { return &Client{files} }

// Live asks the running proxy. If there is none, the status says so and holds
// what the files show.
func (c *Client) Live(ctx context.Context) health.Live {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	var live *health.Live
	err := c.stream(ctx, func(first health.Live) {
		live = cmp.Or(live, &first)
		cancel()
	})
	if live == nil {
		return c.offline(err)
	}
	return *live
}

// Reassess is Live's status for a caller that has just asked gateways for their
// models. The proxy may not have read the answers yet.
func (c *Client) Reassess(ctx context.Context) health.Status {
	status, state := c.Live(ctx).Status, c.store.State()
	status.Active = state.ActiveSlug()
	return status.WithGatewayProblems(health.GatewayProblems(state, status.Summary))
}

// Follow calls update with what Live would return, at once and after every
// change, also as the proxy stops and starts, until ctx ends. It polls only
// while a running proxy cannot be reached.
func (c *Client) Follow(ctx context.Context, update func(health.Live)) error {
	changes, err := c.store.Changes(ctx, process.InfoFile(c.store.Home))
	if err != nil {
		update(c.Live(ctx))
		return err
	}
	for {
		err := c.stream(ctx, update)
		if ctx.Err() != nil {
			return nil
		}
		update(c.offline(err))
		// A connection can break, as when the machine sleeps, without any file changing.
		var reconnect <-chan time.Time
		if info, running := process.Find(c.store.Home); running && (info.Address != "" || info.Problem == "") {
			reconnect = time.After(reconnectAfter)
		}
		select {
		case <-changes:
		case <-reconnect:
		}
	}
}

// offline describes a proxy that gave no answer, for the given reason if it has one.
func (c *Client) offline(reason error) health.Live {
	home := c.store.Home
	report, _ := usage.Read(home.UsageFolder(), time.Now())
	state := c.store.State()
	status := health.Of(home, state, activity.Summary{}, report.Total).WithBudgets(state, c.store.NewLedger())
	// Without a reason, the lock may belong to a process that has just died.
	if info, running := process.Find(home); running && (reason != nil || info.Problem != "") {
		problem := health.CannotListen(info.Problem, false)
		if info.Problem == "" {
			problem.Text, problem.Remedy.Action = reason.Error(), remedy.RestartProxy
		}
		status.Running, status.PID = true, info.PID
		status.Problems = slices.Insert(status.Problems, 0, problem)
	}
	return health.Live{Status: status.Conclude(health.ReadCodexSetup(home)), Requests: activity.ReadHistory(home.ActivityFolder())}
}

// stream follows one run of the proxy at one address. It returns an error only
// if something listens there but cannot be followed.
func (c *Client) stream(ctx context.Context, update func(health.Live)) error {
	info, running := process.Find(c.store.Home)
	if !running || info.Address == "" && info.Problem != "" {
		return nil
	}
	s, _ := c.store.Home.Current()
	response, err := c.ask(ctx, cmp.Or(info.Address, s.Listen), health.FollowPath)
	if errors.Is(err, process.ErrStopped) {
		return nil
	} else if err != nil {
		return fmt.Errorf("the proxy does not answer: %w", err)
	}
	defer response.Body.Close()
	var requests []record.Record
	for decoder := jsontext.NewDecoder(response.Body); ; {
		var news health.Live
		if json.UnmarshalDecode(decoder, &news, activity.JSON()) != nil {
			return nil
		}
		requests = activity.Merge(requests, news.Requests)
		update(health.Live{Status: news.Status.Conclude(health.ReadCodexSetup(c.store.Home)), Requests: slices.Clone(requests)})
	}
}

// ask shows the token only to a listener that has proved that it knows it.
func (c *Client) ask(ctx context.Context, address, path string) (*http.Response, error) {
	token, err := c.store.Home.Token()
	if err == nil {
		err = process.Probe(ctx, address, token)
	}
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err == nil && response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, errors.New(response.Status)
	}
	return response, err
}
