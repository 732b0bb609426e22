package toolmap

import (
	"slices"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

const (
	agentNamespace   = "collaboration"
	agentDescription = "Tools for spawning and managing sub-agents."
)

func isAgentNamespace(namespace *conv.Tool) bool {
	return namespace.Name == agentNamespace || namespace.Name == "multi_agent_v1" || string(namespace.Description) == agentDescription
}

// checkAgentNamespace refuses Codex's v2 agent tools under another name. Codex
// takes plain-text messages from its default namespace only, so elsewhere each
// sub-agent would silently get an empty task.
func checkAgentNamespace(namespace *conv.Tool) *conv.Error {
	if namespace.Name == agentNamespace || string(namespace.Description) != agentDescription {
		return nil
	}
	family := map[string]bool{ // whether each carries a message
		"spawn_agent": true, "send_message": true, "followup_task": true,
		"wait_agent": false, "interrupt_agent": false, "list_agents": false,
	}
	for name, carriesMessage := range family {
		i := slices.IndexFunc(namespace.Members, func(member conv.Tool) bool { return member.Name == name })
		if i < 0 {
			return nil
		}
		if _, encrypted := fitSchema(namespace.Members[i].Parameters, &profile.Profile{}); carriesMessage && !encrypted {
			return nil
		}
	}
	return conv.Errorf(record.BadRequest, "The sub-agent namespace %q is not compatible with this gateway: Codex delivers plain-text agent messages only in its default namespace, %q. Remove multi_agent_v2.tool_namespace from Codex's config.toml.", namespace.Name, agentNamespace)
}

// AgentNote tells the model what the sub-agent tools are called here, since
// Codex's own instructions name them by namespace. It is empty without them.
func (m *Map) AgentNote() string {
	var names []string
	for _, e := range m.entries {
		// A note that came with a tool search would change the start of the prompt mid-thread.
		if e.helper && e.tool.Source != conv.Loaded {
			names = append(names, e.flat)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "The sub-agent tools are ordinary functions. Call them by these exact names: " + strings.Join(names, ", ") +
		". When you delegate and slots are free, start the independent agents first and then wait; use the messaging tools among these to update or follow up on an agent."
}
