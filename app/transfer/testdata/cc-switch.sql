-- cc-switch.db is made with: sqlite3 cc-switch.db < cc-switch.sql
PRAGMA page_size = 1024;
CREATE TABLE providers (id TEXT NOT NULL, app_type TEXT NOT NULL, name TEXT NOT NULL, settings_config TEXT NOT NULL,
  category TEXT, meta TEXT NOT NULL DEFAULT '{}', is_current BOOLEAN NOT NULL DEFAULT 0, PRIMARY KEY (id, app_type));
INSERT INTO providers VALUES
('1', 'claude', 'For Claude', '{"env":{"ANTHROPIC_AUTH_TOKEN":"made-up"}}', NULL, '{}', 1),
('2', 'codex', 'OpenAI Official', '{"auth":{},"config":""}', 'official', '{}', 0),
('3', 'codex', '中转 / Relay', '{"auth":{"OPENAI_API_KEY":"made-up-relay-key"},"config":"model_provider = \"custom\"\nmodel = \"big\"\n[model_providers.custom]\nbase_url = \"https://relay.example/v1\"\nrequires_openai_auth = true\n[model_providers.unused]\nbase_url = \"https://unused.example/v1\""}', NULL, '{}', 1),
('4', 'codex', 'Chatty', '{"auth":{"OPENAI_API_KEY":"made-up-chat-key"},"config":"model_provider = \"c\"\n[model_providers.c]\nbase_url = \"https://chat.example\"","modelCatalog":{"models":[{"model":"m","displayName":"M","contextWindow":"200000"}]}}', NULL, '{"apiFormat":"openai_chat","localProxyRequestOverrides":{"headers":{"X-Team":"a"},"body":{"top_k":3}}}', 0),
('5', 'codex', 'Copilot', '{"auth":{},"config":"model_provider = \"c\"\n[model_providers.c]\nbase_url = \"https://copilot.example\""}', NULL, '{"providerType":"github_copilot"}', 0),
('6', 'codex', 'Broken', '{"auth":', NULL, '{}', 0);
