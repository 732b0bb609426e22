package store

import "patchbay/app/codexserver"

// Codex returns the means to run the user's Codex.
func (st *Store) Codex() codexserver.Program { return codexserver.Program{DataDir: string(st.Home)} }
