package codexconfig

import (
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"

	"patchbay/app/codexconfig/internal/splice"
)

// Codex sends even loopback requests to a system proxy, unless NO_PROXY names
// the host. Its .env overrides the environment, so our line extends the list
// by reference instead of replacing it, and no line of the user's is edited.

const envComment = " # added by Patchbay"

var noProxyAssignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?NO_PROXY[ \t]*=(.*)$`)
})

func (c Config) host() string {
	host, _, _ := net.SplitHostPort(c.Address)
	return host
}

func (c Config) bypassList() string { return c.host() + ",${NO_PROXY},${no_proxy}" }

// bypassesProxy reports whether the last NO_PROXY of a .env names our host.
func (c Config) bypassesProxy(text string) bool {
	assignments := noProxyAssignment().FindAllStringSubmatch(text, -1)
	if assignments == nil {
		return false
	}
	list, _, _ := strings.Cut(assignments[len(assignments)-1][1], "#")
	hosts := strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", \t\r\"'", r) })
	return slices.Contains(hosts, c.host())
}

func (c Config) addBypass(env content) (content, error) {
	if strings.ContainsRune(env.text, 0) {
		return env, fmt.Errorf("%s was left alone: %w", c.envPath(), splice.ErrNotUTF8)
	}
	if c.bypassesProxy(env.text) {
		return env, nil
	}
	document := splice.New(withoutBypass(env.text))
	document.AppendLine(`NO_PROXY="` + c.bypassList() + `"` + envComment)
	return content{text: document.String(), exists: true}, nil
}

func withoutBypass(text string) string {
	document := splice.New(text)
	document.RemoveLines(func(line string) bool { return strings.HasSuffix(line, envComment) })
	return document.String()
}
