package catalog

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
)

// PublicDataURL is where Catwalk publishes its data.
const PublicDataURL = "https://catwalk.charm.land/v2/providers"

// Figures outside these bounds are mistakes, such as a window in thousands or a price in another unit.
const (
	smallestPublicWindow = 1000
	largestPublicWindow  = 100_000_000
	highestPublicPrice   = 10_000
)

// FetchPublicData downloads and checks the data at an address. It sends no key,
// and nothing about the user's gateways or models.
func FetchPublicData(ctx context.Context, address string) (*PublicData, error) {
	// Whoever can change the data can change what a budget allows.
	if !strings.HasPrefix(address, "https://") && !gateway.IsPrivate(address) {
		return nil, errors.New("model data is not fetched from the internet over plain HTTP; use https://")
	}
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	body, status, failure := send(ctx, &gateway.Gateway{URL: address}, gateway.Call{Wire: profile.Chat, URL: address})
	if failure != nil {
		return nil, fmt.Errorf("cannot fetch model data from %s: %s", gateway.Origin(address), failure.Message)
	}
	if status != http.StatusOK {
		return nil, fmt.Errorf("cannot fetch model data from %s: HTTP %d", gateway.Origin(address), status)
	}
	data, err := checkPublicData(body)
	if err != nil {
		return nil, fmt.Errorf("the model data from %s was not used: %w", gateway.Origin(address), err)
	}
	return data, nil
}

// checkPublicData keeps the plausible models of the providers that Patchbay uses.
func checkPublicData(body []byte) (*PublicData, error) {
	providers, ok := decode[[]publicProvider](withoutBOM(body))
	if !ok {
		return nil, errors.New("it is not a list of providers in Catwalk's form")
	}
	used := embeddedData(shippedJSON).byProvider()
	data := &PublicData{Date: time.Now().Format(time.DateOnly)}
	data.Providers = slices.DeleteFunc(providers, func(provider publicProvider) bool { return used[provider.ID] == nil })
	given := data.ModelCount()
	for i := range data.Providers {
		data.Providers[i].Models = slices.DeleteFunc(data.Providers[i].Models, isImplausible)
	}
	switch kept := data.ModelCount(); {
	case given == 0:
		return nil, errors.New("it has no model of any provider that Patchbay knows")
	case given > mostModels:
		return nil, fmt.Errorf("it has more than %d models", mostModels)
	case kept*10 < given*9:
		return nil, fmt.Errorf("%d of its %d models have an impossible name, window or price", given-kept, given)
	}
	return data, nil
}

func isImplausible(model publicModel) bool {
	prices := []float64{model.Input, model.Output, model.InputCached, model.OutputCached}
	return CheckID(model.ID) != nil || model.Window < smallestPublicWindow || model.Window > largestPublicWindow ||
		model.MaxOutput < 0 || slices.Min(prices) < 0 || slices.Max(prices) > highestPublicPrice
}
