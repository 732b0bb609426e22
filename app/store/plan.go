package store

import (
	"patchbay/app/chatgpt"
	"patchbay/app/codexserver"
	"patchbay/proxy/gateway"
)

// Codex returns the means to run the user's Codex.
func (st *Store) Codex() codexserver.Program { return codexserver.Program{DataDir: string(st.Home)} }

// lendLogin gives the plan's gateway the ChatGPT login, which outlives changes of the settings.
func (st *Store) lendLogin(g *gateway.Gateway) {
	kept, _ := st.logins.LoadOrStore(g.URL, &chatgpt.Login{Codex: st.Codex(), URL: g.URL})
	login := kept.(*chatgpt.Login)
	g.Secrets, g.Refresh, g.CodexVersion = login.Secrets, login.Refresh, login.CodexVersion
}
