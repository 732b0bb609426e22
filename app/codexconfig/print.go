package codexconfig

import (
	"os"
	"slices"
	"strings"

	"patchbay/app/codexconfig/internal/splice"
)

// Extras are optional additions to a printed setup.
type Extras struct {
	// Tavily swaps Codex's own web search for Tavily's MCP server, which reads
	// its key from TAVILY_API_KEY.
	Tavily bool
}

func (c Config) settings(extras Extras) []setting {
	settings := slices.Concat(selection(), c.provider(), c.planTools())
	if extras.Tavily {
		server := splice.Key{"mcp_servers", "tavily"}
		settings = append(settings,
			setting{key: splice.Key{"web_search"}, value: "disabled"},
			setting{key: server.With("url"), value: "https://mcp.tavily.com/mcp"},
			setting{key: server.With("bearer_token_env_var"), value: "TAVILY_API_KEY"},
		)
	}
	return settings
}

// Snippet returns the settings as TOML, for a config.toml kept by hand.
func (c Config) Snippet(extras Extras) string {
	document := splice.New("")
	for _, s := range c.settings(extras) {
		document.Set(s.key, splice.Format(s.value))
	}
	return document.String()
}

// Args returns the options that send one run of Codex through Patchbay.
func (c Config) Args(extras Extras) []string {
	var args []string
	for _, s := range c.settings(extras) {
		args = append(args, "-c", s.key.String()+"="+splice.Format(s.value))
	}
	return args
}

// ShellCommand returns a POSIX shell command that starts Codex with Args.
func (c Config) ShellCommand(extras Extras) string {
	command := `NO_PROXY="` + c.bypassList() + `" codex`
	for option := range slices.Chunk(c.Args(extras), 2) {
		command += " \\\n  " + option[0] + " '" + strings.ReplaceAll(option[1], "'", `'\''`) + "'"
	}
	return command + "\n"
}

// RunArgs returns the arguments for Codex: Args, then the user's own.
//
// The user's -c options move to the front too. Codex 0.150 keeps only those of
// the innermost subcommand, and would drop ours and use the usual provider.
func (c Config) RunArgs(extras Extras, user []string) []string {
	overrides := c.Args(extras)
	var rest []string
	for len(user) > 0 && user[0] != "--" {
		switch arg := user[0]; {
		case (arg == "-c" || arg == "--config") && len(user) > 1 && strings.Contains(user[1], "="):
			overrides = append(overrides, arg, user[1])
			user = user[1:]
		case strings.HasPrefix(arg, "--config=") || strings.HasPrefix(arg, "-c") && strings.Contains(arg, "="):
			overrides = append(overrides, arg)
		default:
			rest = append(rest, arg)
		}
		user = user[1:]
	}
	return slices.Concat(overrides, rest, user)
}

// NoProxy returns the NO_PROXY for such a run: the present list and our host.
func (c Config) NoProxy() string { return os.ExpandEnv(c.bypassList()) }
