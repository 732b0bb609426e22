// Package confine takes out of a request whatever would carry a project's code past its rule by a side way.
package confine

import (
	"slices"

	"patchbay/proxy/internal/clues"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/record"
)

const (
	readOnlyMemory = "This project is confined, and threads of other projects read the memory folder. Write nothing to that folder, " +
		"even if the user asks you to remember something. Offer the project's AGENTS.md instead."
	withheldMemory = "No memory is available in this thread. Do not read Codex's memory folder."
	// memoryTools is the namespace of the tools that read and write Codex's memory.
	memoryTools = "memories"
)

// Apply changes a copy of a request. It changes nothing that the copy shares with the original.
func Apply(request *conv.Request, permit route.Permit, note conv.Noter) {
	if !permit.IsConfined() && !permit.WithholdsMemory {
		return
	}
	request.Tools = slices.DeleteFunc(slices.Clone(request.Tools), func(tool conv.Tool) bool {
		if !permit.AllowsSearch() && reachesOut(tool) {
			note(record.Drop, "left out the tool %s, as the project may not search the web", conv.Clip(tool.Type, conv.LongestName))
			return true
		}
		return tool.Type == "namespace" && tool.Name == memoryTools
	})
	for i := range request.Items {
		if clues.HasMemory(&request.Items[i]) {
			request.Items = slices.Clone(request.Items)
			request.Items[i] = withMemoryLimited(request.Items[i], permit.WithholdsMemory, note)
		}
	}
}

// reachesOut is true of every tool that a gateway would run itself, such as its search
// or a remote MCP server. Codex runs the others on the user's machine.
func reachesOut(tool conv.Tool) bool {
	return !slices.Contains([]string{"function", "custom", "namespace", "tool_search", "local_shell", "apply_patch", "image_generation"}, tool.Type)
}

func withMemoryLimited(item conv.Item, withhold bool, note conv.Noter) conv.Item {
	var parts []conv.Part
	for _, part := range item.Parts {
		switch {
		case !clues.IsMemory(part):
			parts = append(parts, part)
		case withhold:
			note(record.Drop, "left out Codex's memory, which was made in part from a confined project; reset it with /memories in Codex")
			parts = append(parts, conv.Say(withheldMemory))
		default:
			parts = append(parts, part, conv.Say(readOnlyMemory))
		}
	}
	var raw rawjson.Builder
	raw.Typed("", "message").String("role", "developer")
	item.Parts, item.Raw = parts, responses.InputParts(&raw, "content", parts).End().Bytes()
	return item
}
