package codexserver

import (
	"context"
	"slices"

	"patchbay/app/codexconfig"
)

// forksPerServer bounds Codex's memory and open files, since it keeps every fork loaded until it ends.
const forksPerServer = 40

// Fork copies threads onto Patchbay and leaves the originals as they are. It
// calls report after each, with Copy set or with the reason why Codex refused.
// An error means that the remaining threads were not tried.
func (p Program) Fork(ctx context.Context, threads []Thread, report func(Thread, error)) error {
	// Codex sorts by time, so the oldest go first and the copies keep the order of their originals.
	threads = slices.Clone(threads)
	slices.Reverse(threads)
	for batch := range slices.Chunk(threads, forksPerServer) {
		if err := p.forkBatch(ctx, batch, report); err != nil {
			return err
		}
	}
	return nil
}

func (p Program) forkBatch(ctx context.Context, threads []Thread, report func(Thread, error)) error {
	// Codex outlives ctx by one fork, so that none is left half written.
	s, err := p.Start(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	defer s.Close()
	configs := map[string]idleConfig{}
	for _, t := range threads {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if _, known := configs[t.Folder]; !known {
			configs[t.Folder] = s.idleConfigFor(t.Folder)
		}
		if t.Copy, err = s.fork(t, configs[t.Folder]); err != nil && !isRefusal(err) {
			return err
		}
		report(t, err)
	}
	return nil
}

// idleConfig keeps Codex from starting the user's programs for each fork. It is not stored with the thread.
type idleConfig struct {
	Servers       map[string]switchedOff `json:"mcp_servers"`
	ShellSnapshot bool                   `json:"features.shell_snapshot"`
}

type switchedOff struct {
	Enabled bool `json:"enabled"`
}

func (s *Server) idleConfigFor(folder string) idleConfig {
	params := struct {
		Folder string `json:"cwd"`
	}{folder}
	var answer struct {
		Config struct {
			Servers map[string]struct{} `json:"mcp_servers"`
		} `json:"config"`
	}
	_ = s.call("config/read", params, &answer) // Without it forks are only slower.
	config := idleConfig{Servers: map[string]switchedOff{}}
	for name := range answer.Config.Servers {
		config.Servers[name] = switchedOff{}
	}
	return config
}

func (s *Server) fork(t Thread, config idleConfig) (id string, err error) {
	params := struct {
		ID           string     `json:"threadId"`
		Provider     string     `json:"modelProvider"`
		Model        string     `json:"model"`
		ExcludeTurns bool       `json:"excludeTurns"` // from the answer, not from the fork
		Config       idleConfig `json:"config"`
	}{t.ID, codexconfig.ID, codexconfig.ID, true, config}
	var forked threadAnswer
	if err := s.call("thread/fork", params, &forked); err != nil || forked.Thread.Name == t.name || t.name == "" {
		return forked.Thread.ID, err
	}
	// Older releases of Codex do not carry the title over.
	rename := struct {
		ID   string `json:"threadId"`
		Name string `json:"name"`
	}{forked.Thread.ID, t.name}
	return forked.Thread.ID, s.call("thread/name/set", rename, new(struct{}))
}
