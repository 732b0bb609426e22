package codexconfig

// planTools are the keys that make Codex offer the ChatGPT plan's search and images
// through a provider of the user's own. Codex only tests that the header is there;
// Patchbay passes it to nobody, and offers neither tool to other gateways' models.
func (c Config) planTools() []setting {
	if !c.HasPlan {
		return nil
	}
	return []setting{
		{key: tableKey.With("supports_standalone_web_search"), value: true, isDefault: true},
		{key: tableKey.With("http_headers", "x-openai-actor-authorization"), value: ID, isDefault: true},
	}
}
