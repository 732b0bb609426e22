package catalog

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"patchbay/proxy/profile"
)

const liteLLMServer = "litellm"

// askLiteLLM reads /model/info, which tells the real model behind each alias.
// Other servers that call their models OpenAI's have no such list.
func (s server) askLiteLLM(ctx context.Context, listing *Listing) {
	entries, _ := decodeEntries(s.ask(ctx, "/v1/model/info", nil)["data"])
	byAlias := map[string][]deployment{}
	for _, e := range entries {
		info, _ := decode[object](e.object["model_info"])
		alias := e.text("model_name")
		byAlias[alias] = append(byAlias[alias], deployment{entry{info}, cmp.Or(info.text("base_model"), e.text("litellm_params.model"))})
	}
	for i := range listing.Models {
		if deployments := byAlias[listing.Models[i].ID]; len(deployments) > 0 {
			listing.Server = liteLLMServer
			listing.Models[i].reportDeployments(deployments)
		}
	}
}

// deployment is one of the models among which LiteLLM shares an alias's requests.
type deployment struct {
	info  entry
	model string // with LiteLLM's name for the provider in front
}

func (l *Listed) reportDeployments(deployments []deployment) {
	first := deployments[0]
	l.NotForChat = l.NotForChat || first.info.saysNotForChat()
	l.report(windowField, smallestCount(deployments, entry.window))
	l.report(maxOutputField, smallestCount(deployments, entry.outputCap))
	l.report(modalitiesField, first.info.modalities())
	l.reportPricesPerToken(first.info)
	if !slices.ContainsFunc(deployments, func(d deployment) bool { return profile.BareID(d.model) != profile.BareID(first.model) }) {
		l.report(baseModelField, first.model[strings.Index(first.model, "/")+1:])
	}
	l.Wires = []profile.Wire{profile.Chat}
	own := first.passedThrough()
	if own != "" && !slices.ContainsFunc(deployments, func(d deployment) bool { return d.passedThrough() != own }) {
		l.Wires = append(l.Wires, own)
		return
	}
	// LiteLLM fails a Chat request over a field that it cannot translate.
	if taken, listed := first.info.list("supported_openai_params"); listed {
		refused := slices.DeleteFunc([]string{"reasoning_effort", "thinking", "verbosity", "parallel_tool_calls"}, func(field string) bool {
			return slices.Contains(taken, field)
		})
		l.reportFlag("omit", "+"+strings.Join(refused, ","))
	}
}

// passedThrough returns the wire that LiteLLM forwards to the model's own API,
// or "". It turns every other request into Chat first, and loses reasoning on the way.
func (d deployment) passedThrough() profile.Wire {
	prefix, _, _ := strings.Cut(d.model, "/")
	provider := cmp.Or(d.info.text("litellm_provider"), prefix)
	wires, _ := wiresByLoss(d.model)
	for _, name := range map[profile.Wire][]string{
		profile.Anthropic: {"anthropic", "bedrock", "vertex_ai", "azure_ai"},
		profile.Responses: {"openai", "azure", "xai"},
	}[wires[0]] {
		if strings.HasPrefix(provider, name) && (prefix == d.model || strings.HasPrefix(prefix, name)) {
			return wires[0]
		}
	}
	return ""
}

// smallestCount returns the limit that holds whichever deployment answers, or "" if none has one.
func smallestCount(deployments []deployment, limit func(entry) string) string {
	var counts []int
	for _, d := range deployments {
		if count, err := strconv.Atoi(limit(d.info)); err == nil {
			counts = append(counts, count)
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return strconv.Itoa(slices.Min(counts))
}

func (l *Listed) reportPricesPerToken(info entry) {
	// LiteLLM writes zero for a model that it does not know, so zero is no price.
	for i, path := range []string{"input_cost_per_token", "output_cost_per_token", "cache_read_input_token_cost", "cache_creation_input_token_cost"} {
		if price, err := strconv.ParseFloat(info.text(path), 64); err == nil && price > 0 {
			l.report(priceFields()[i], formatPrice(price*1e6))
		}
	}
}
