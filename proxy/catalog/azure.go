package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// deploymentsPath names the last version of Azure's API that lists deployments for a resource's own key.
const deploymentsPath = "/openai/deployments?api-version=2023-03-15-preview"

// isAzureCatalogue recognises Azure's /models, which lists all that the region
// offers. A request can name only what the user has deployed.
func isAzureCatalogue(g *gateway.Gateway, entries []entry) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return e.text("lifecycle_status") != "" }) ||
		g.Preset != nil && strings.HasPrefix(g.Preset.ID, "azure")
}

// azureDeployments returns the deployments to use in place of listed.
func azureDeployments(ctx context.Context, g *gateway.Gateway, listed []entry) ([]entry, *DiscoveryError) {
	root, _, _ := strings.Cut(g.Endpoint(profile.Chat, ""), "?")
	root = strings.TrimSuffix(strings.TrimSuffix(root, "/v1"), "/openai")
	withAPIKey := *g
	if g.Preset == nil || g.Preset.AuthHeader == "" {
		withAPIKey.AuthHeader = cmp.Or(g.AuthHeader, "api-key")
	}
	body, failure := fetch(ctx, &withAPIKey, root+deploymentsPath, nil)
	page, ok := parsePage(body)
	switch {
	case ok:
	case failure != nil && (failure.Fault == record.Outage || failure.Fault == record.RateLimit):
		return nil, failure
	case slices.ContainsFunc(listed, func(e entry) bool { return e.object["capabilities"] != nil }):
		return nil, &DiscoveryError{record.Refused, "Azure does not list this resource's deployments; add yours by its name"}
	default:
		return listed, nil // A relay in front of Azure lists what it serves.
	}
	deployed := slices.DeleteFunc(page.entries, func(e entry) bool { return cmp.Or(e.text("status"), "succeeded") != "succeeded" })
	for _, e := range deployed {
		e.object[baseModelField] = e.object["model"]
	}
	return deployed, nil
}
