package codexserver

// Auth is how Codex is logged in.
type Auth struct {
	Method string `json:"authMethod"` // such as chatgpt or apikey; empty if it is logged out
	Token  string `json:"authToken"`
}

// Auth returns Codex's login. Codex renews an expired token by itself, and any
// token if renew is set. It answers only if it was started on its own provider.
func (s *Server) Auth(renew bool) (auth Auth, err error) {
	params := struct {
		IncludeToken bool `json:"includeToken"`
		RefreshToken bool `json:"refreshToken"`
	}{true, renew}
	err = s.call("getAuthStatus", params, &auth)
	return auth, err
}

// Workspace says where the requests of the logged-in workspace must be served.
type Workspace struct {
	Origin string `json:"backendOrigin"`
	Region string `json:"accountRoutingOverride"` // NO_CONSTRAINT, or a region such as us
}

// Workspace returns the zero value if Codex knows of no such rule.
func (s *Server) Workspace() (Workspace, error) {
	var answer struct {
		Routing Workspace `json:"workspaceRouting"`
	}
	err := s.call("account/read", struct{}{}, &answer)
	return answer.Routing, err
}
