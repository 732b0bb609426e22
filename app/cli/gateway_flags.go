package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"patchbay/app/editor"
	"patchbay/app/settings"
)

// gatewayFlags are the options that `gateway add` and `gateway edit` share.
type gatewayFlags struct {
	cmd                                 *cobra.Command
	keyStdin, noKey                     bool
	headers, body, flags, secretHeaders []string
}

type textOption struct {
	name, help string
	field      *string
}

func textOptions(g *settings.Gateway) []textOption {
	return []textOption{
		{"preset", "a known gateway's `id`; see 'patchbay gateway presets'", &g.Preset},
		{"url", "base `URL`, such as https://api.example.com/v1", &g.URL},
		{"protocol", "`protocol`: auto, chat, anthropic, responses or gemini (default: the preset's, or auto)", &g.Protocol},
		{"model", "`id` of the model to use (default: the best that it lists)", &g.Model},
		{"key-env", "environment `variable` that holds the key, in place of the keychain", &g.KeyEnv},
		{"key-command", "`command` that prints the key; it runs without a shell", &g.KeyCommand},
		{"auth-header", "`header` that carries the key (default: the protocol's own)", &g.AuthHeader},
		{"proxy", "outbound `proxy`: system, direct or a URL", &g.Proxy},
		{"budget", budgetHelp, &g.Budget},
		{"ca-cert", "`file` with the certificate of a private CA to trust for this gateway", &g.CACert},
		{"client-cert", "PEM `file` with a client certificate", &g.ClientCert},
		{"client-key", "PEM `file` with that certificate's key, if it is in a file of its own", &g.ClientKey},
	}
}

func addGatewayFlags(cmd *cobra.Command) *gatewayFlags {
	f, set := &gatewayFlags{cmd: cmd}, cmd.Flags()
	set.SortFlags = false
	for _, option := range textOptions(&settings.Gateway{}) {
		set.String(option.name, "", option.help)
	}
	for _, blank := range urlBlanks() {
		set.String(blank.name, "", blank.help)
	}
	set.BoolVar(&f.keyStdin, "key-stdin", false, "read the key from standard input, or ask for it on a terminal")
	set.BoolVar(&f.noKey, "no-key", false, "the gateway has no key")
	set.StringArrayVar(&f.headers, "header", nil, "extra header, as `NAME=VALUE`; repeatable")
	set.StringArrayVar(&f.secretHeaders, "secret-header", nil, "`NAME` of a header whose value is read and kept like the key; repeatable")
	set.StringArrayVar(&f.body, "body", nil, "extra request field, as `NAME=JSON`; repeatable")
	set.StringArrayVar(&f.flags, "flag", nil, "quirk for all its models, as `NAME=VALUE`; see 'patchbay model fields'")
	cmd.MarkFlagsMutuallyExclusive("key-stdin", "key-env", "key-command", "no-key")
	_ = cmd.RegisterFlagCompletionFunc("preset", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return presetIDs(nil, nil), cobra.ShellCompDirectiveNoFileComp
	})
	_ = cmd.RegisterFlagCompletionFunc("protocol", cobra.FixedCompletions(settings.Protocols(), cobra.ShellCompDirectiveNoFileComp))
	return f
}

// edit returns what the given options change in a gateway.
func (f *gatewayFlags) edit() (func(*settings.Gateway), error) {
	headers, headersErr := pairs("header", f.headers)
	body, bodyErr := pairs("body", f.body)
	flags, flagsErr := pairs("flag", f.flags)
	return func(g *settings.Gateway) {
		for _, option := range textOptions(g) {
			if flag := f.cmd.Flags().Lookup(option.name); flag.Changed {
				*option.field = flag.Value.String()
			}
		}
		if f.cmd.Flags().Changed("key-env") {
			g.KeyEnvFor = "" // naming it again gives it to the present URL
		}
		if f.cmd.Flags().Changed("key-command") {
			g.SetKeyCommand(g.KeyCommand)
		}
		if f.noKey {
			g.KeyEnv, g.KeyStored, g.KeyCommand = "", false, ""
		}
		g.Headers, g.Body, g.Flags = merged(g.Headers, headers), merged(g.Body, body), merged(g.Flags, flags)
	}, errors.Join(headersErr, bodyErr, flagsErr)
}

// urlBlanks are the options from which a preset makes an account's URL.
func urlBlanks() []textOption {
	return []textOption{
		{name: "project", help: "Google Cloud project's `id`, for the preset vertex"},
		{name: "region", help: "`region`, for the presets vertex and bedrock"},
		{name: "resource", help: "Azure resource's `name`, for the presets azure and azure-entra"},
	}
}

// fillURL makes the URL from the options in urlBlanks, if any is given or the preset needs them.
func (f *gatewayFlags) fillURL(g *settings.Gateway) error {
	given := map[string]string{}
	for _, blank := range urlBlanks() {
		if flag := f.cmd.Flags().Lookup(blank.name); flag.Changed {
			given[blank.name] = flag.Value.String()
		}
	}
	if preset := g.FindPreset(); len(given) == 0 && (g.URL != "" || preset == nil || len(preset.Blanks) == 0) {
		return nil
	}
	if err := editor.FillURL(g, given); err != nil {
		return fmt.Errorf("--%w", err)
	}
	return nil
}

// pairs reads NAME=VALUE, or NAME: VALUE as curl has it.
func pairs(option string, typed []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range typed {
		at := strings.IndexAny(pair, "=:")
		if at <= 0 {
			return nil, fmt.Errorf("--%s takes NAME=VALUE", option)
		}
		values[strings.TrimSpace(pair[:at])] = strings.TrimSpace(pair[at+1:])
	}
	return values, nil
}

func merged(old, changes map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, old)
	for name, value := range changes {
		dropName(all, name)
		all[name] = value
	}
	return all
}

func dropName(values map[string]string, name string) {
	maps.DeleteFunc(values, func(other, _ string) bool { return strings.EqualFold(other, name) })
}

// unset removes a header, secret header, body field or flag, and reports whether there was one.
func unset(g *settings.Gateway, name string) bool {
	count := func() int { return len(g.Headers) + len(g.Body) + len(g.Flags) + len(g.SecretHeaders) }
	before := count()
	for _, values := range []map[string]string{g.Headers, g.Body, g.Flags} {
		dropName(values, name)
	}
	g.SecretHeaders = slices.DeleteFunc(g.SecretHeaders, func(other string) bool { return strings.EqualFold(other, name) })
	return count() < before
}

func (f *gatewayFlags) secrets() (editor.Secrets, error) {
	var labels []string
	if f.keyStdin {
		labels = append(labels, "key")
	}
	for _, name := range f.secretHeaders {
		if strings.ContainsAny(name, "=: ") {
			return editor.Secrets{}, errors.New("--secret-header takes a name only; its value is asked for, or read from standard input")
		}
		labels = append(labels, "value of "+name)
	}
	values, err := readSecrets(f.cmd, labels...)
	if err != nil {
		return editor.Secrets{}, err
	}
	secrets := editor.Secrets{Headers: map[string]string{}}
	if f.keyStdin {
		secrets.Key, values = values[0], values[1:]
	}
	for i, name := range f.secretHeaders {
		secrets.Headers[name] = values[i]
	}
	return secrets, nil
}

// offerKey asks for the key on a terminal, if no option has said where it is.
func (f *gatewayFlags) offerKey(g *settings.Gateway) (string, error) {
	fd, interactive := terminal(f.cmd)
	preset := g.FindPreset()
	if !interactive || f.keyStdin || f.noKey || g.HasKey() || preset != nil && !preset.NeedsKey() {
		return "", nil
	}
	if preset != nil {
		remark(f.cmd, "Keys for "+preset.Name+" are at "+preset.KeyPage)
	}
	return prompt(f.cmd, fd, "Paste the key (not shown), or press Enter for none")
}
