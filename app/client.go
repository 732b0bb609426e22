package app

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
	"patchbay/app/instance"
	"patchbay/app/shim"
	"patchbay/app/usage"
	"patchbay/proxy/record"
)

const (
	followPath  = "/patchbay/follow"
	answerLimit = 5 * time.Second
)

// Live is the proxy's status and its latest requests, oldest first.
type Live struct {
	Status   Status          `json:"status"`
	Requests []record.Record `json:"requests"`
}

// Live asks the running proxy. If there is none, the status says so and holds
// what the files show.
func (a *App) Live(ctx context.Context) Live {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	var live *Live
	err := a.stream(ctx, func(first Live) {
		live = cmp.Or(live, &first)
		cancel()
	})
	if live == nil {
		return a.offline(err)
	}
	return *live
}

// Follow calls update with what Live would return, at once and after every
// change, also as the proxy stops and starts, until ctx ends. It does not poll.
func (a *App) Follow(ctx context.Context, update func(Live)) error {
	changes, err := watchFiles(ctx, instance.InfoFile(a.Home), a.Home.File(), a.discoveryFile().Path)
	if err != nil {
		update(a.Live(ctx))
		return err
	}
	for more := true; more; _, more = <-changes {
		if err := a.stream(ctx, update); ctx.Err() == nil {
			update(a.offline(err))
		}
	}
	return nil
}

// offline describes a proxy that gave no answer, for the given reason if it has one.
func (a *App) offline(reason error) Live {
	report, _ := usage.Read(a.UsageFolder(), time.Now())
	status := a.State().status(activity.Summary{}, report.Total)
	// Without a reason, the lock may belong to a process that has just died.
	if info, running := instance.Find(a.Home); running && (reason != nil || info.Problem != "") {
		status.Running, status.PID = true, info.PID
		if info.Problem != "" {
			reason = errors.New(info.Problem)
		}
		status.report(ListenProblem, "", reason)
	}
	return Live{Status: status}
}

// stream follows one run of the proxy at one address. It returns an error only
// if something listens there but cannot be followed.
func (a *App) stream(ctx context.Context, update func(Live)) error {
	info, running := instance.Find(a.Home)
	if !running || info.Address == "" && info.Problem != "" {
		return nil
	}
	s, _ := a.Home.Current()
	response, err := a.ask(ctx, cmp.Or(info.Address, s.Listen), followPath)
	if errors.Is(err, shim.ErrStopped) {
		return nil
	} else if err != nil {
		return fmt.Errorf("the proxy does not answer: %w", err)
	}
	defer response.Body.Close()
	var requests []record.Record
	for decoder := jsontext.NewDecoder(response.Body); ; {
		var news Live
		if json.UnmarshalDecode(decoder, &news, activity.JSON()) != nil {
			return nil
		}
		requests = activity.Merge(requests, news.Requests)
		update(Live{news.Status, slices.Clone(requests)})
	}
}

// ask shows the token only to a listener that has proved that it knows it.
func (a *App) ask(ctx context.Context, address, path string) (*http.Response, error) {
	token, err := a.Home.Token()
	if err == nil {
		err = shim.Probe(ctx, address, token)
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

// StartProxy starts Patchbay in the background, unless it runs already, and
// returns once it answers.
func (a *App) StartProxy(ctx context.Context) error {
	token, err := a.Home.Token()
	if err != nil {
		return err
	}
	s, _ := a.Home.Current()
	return shim.Patchbay{Binary: shim.Executable(), DataDir: string(a.Home), Address: s.Listen, Token: token}.Ensure(ctx)
}
