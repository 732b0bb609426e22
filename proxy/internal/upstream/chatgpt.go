package upstream

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/identity"
	"patchbay/proxy/record"
)

// imageTools is the namespace of Codex's tool for images, which only the ChatGPT plan can run.
const imageTools = "image_gen"

// CodexOnly is the refusal of a request for the ChatGPT plan that Codex did not make.
func CodexOnly(gateway string) *conv.Error {
	return conv.Errorf(record.BadRequest, "Gateway %q is a ChatGPT plan, which serves only Codex's own requests. Choose a model of another gateway.", gateway)
}

// fitThread removes what an earlier model of Codex's thread has left behind, and would mislead this one.
func fitThread(t *Target, job Job) *conv.Request {
	if !job.FromCodex {
		return job.Request
	}
	request := *identity.Model{ID: t.Model.FamilyID(), Prompt: t.Model.BaseInstructions}.Correct(job.Request)
	// A lite model's tools stay in the history after Codex has gone back to declaring them.
	hasStaleTools := !job.IsLite && slices.ContainsFunc(request.Tools, func(tool conv.Tool) bool { return tool.Source == conv.Declared })
	request.Tools = slices.DeleteFunc(slices.Clone(request.Tools), func(tool conv.Tool) bool {
		return hasStaleTools && tool.Source == conv.Hoisted || tool.Name == imageTools && tool.Type == "namespace" && !t.Model.OnPlan()
	})
	isToolList := func(item conv.Item) bool { return item.Type == "additional_tools" }
	if hasStaleTools && slices.ContainsFunc(request.Items, isToolList) {
		request.Items = slices.DeleteFunc(slices.Clone(request.Items), isToolList)
	}
	return &request
}

// HeaderForPlan returns the headers that Codex sent, but for credentials and those that describe one connection.
func HeaderForPlan(sent http.Header) http.Header {
	header := sent.Clone()
	for _, name := range []string{
		"Authorization", "Proxy-Authorization", "Cookie", "X-Openai-Actor-Authorization",
		"Chatgpt-Account-Id", "X-Openai-Account-Routing-Override", "X-Openai-Fedramp",
		"Connection", "Proxy-Connection", "Keep-Alive", "Te", "Trailer", "Upgrade", "Expect",
		"Accept-Encoding", "Content-Encoding", "Content-Length", "Content-Type",
	} {
		header.Del(name)
	}
	return header
}

// HeaderForCodex returns what the plan's reply says to Codex: its limits and the state of the turn.
func HeaderForCodex(reply http.Header) http.Header {
	header := http.Header{}
	for name, values := range reply {
		if strings.HasPrefix(name, "X-Codex-") {
			header[name] = values
		}
	}
	return header
}

func readLimits(reply http.Header) (limits []record.Limit) {
	for _, prefix := range []string{"X-Codex-Primary-", "X-Codex-Secondary-"} {
		used, err := strconv.ParseFloat(reply.Get(prefix+"Used-Percent"), 64)
		limit := record.Limit{UsedPercent: min(used, 100)}
		limit.Minutes, _ = strconv.Atoi(reply.Get(prefix + "Window-Minutes"))
		if reset, _ := strconv.ParseUint(reply.Get(prefix+"Reset-At"), 10, 33); reset > 0 {
			limit.ResetsAt = time.Unix(int64(reset), 0)
		}
		// A plan with one limit reports zeros for the other.
		if err == nil && used >= 0 && limit != (record.Limit{}) {
			limits = append(limits, limit)
		}
	}
	return limits
}
