package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"patchbay/app/autostart"
	"patchbay/app/settings"
	"patchbay/proxy/profile"
)

// These two are set like the other keys, but are not in the settings file.
const (
	searchKey = "search.key"
	loginKey  = "start_at_login"
)

func setCommand(e *env) *cobra.Command {
	var keys strings.Builder
	for _, key := range settings.Keys() {
		fmt.Fprintf(&keys, "\n  %-18s %s", key.Name, key.Help)
		if key.Choices != nil {
			fmt.Fprintf(&keys, ": %s", strings.Join(key.Choices, ", "))
		}
	}
	fmt.Fprintf(&keys, "\n  %-18s %s", searchKey, "Asks for the search key, or reads it from standard input; off removes it")
	fmt.Fprintf(&keys, "\n  %-18s %s", loginKey, "Start Patchbay when you log in to the desktop")
	cmd := &cobra.Command{
		Use: "set [KEY [VALUE]]", Aliases: []string{"settings"}, Short: "Show or change settings", Args: takes(0, 2), ValidArgsFunction: e.completing(keyNames, keyValues),
		Long:    "Change a setting. Without VALUE, show it; without KEY, show all.\nThe VALUE default restores the default.\n" + keys.String(),
		Example: "  patchbay set listen 8790\n  patchbay set search.provider tavily\n  patchbay set search.key",
	}
	asJSON := jsonFlag(cmd)
	cmd.Flags().Bool("key-stdin", false, "")
	_ = cmd.Flags().MarkHidden("key-stdin") // Users bring this flag from `gateway add`, and search.key reads standard input anyway.
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > 0 && strings.EqualFold(args[0], searchKey):
			return e.setSearchKey(cmd, strings.Join(args[1:], ""))
		case len(args) == 2 && strings.EqualFold(strings.ReplaceAll(args[0], "-", "_"), loginKey):
			on, err := profile.ParseBool(args[1])
			if err == nil {
				err = e.app.Editor.SetStartAtLogin(on)
			}
			return done(cmd, nil, err, "%s = %t", loginKey, on)
		case len(args) < 2:
			return e.showSettings(cmd, args, *asJSON)
		}
		notes, err := e.app.Editor.Set(cmd.Context(), args[0], args[1])
		if err != nil {
			return err
		}
		key, _ := settings.FindKey(args[0])
		s, _ := e.home.Current()
		return done(cmd, notes, nil, "%s = %s", key.Name, cmp.Or(key.Get(s), key.Default, "(default)"))
	}
	return cmd
}

func (e *env) setSearchKey(cmd *cobra.Command, argument string) error {
	switch strings.ToLower(argument) {
	case "off", "none", "default":
		notes, err := e.app.Editor.SetSearchKey(cmd.Context(), "")
		return done(cmd, notes, err, "Removed the search key.")
	case "", "-":
	default:
		return errors.New("a key is never an argument; run `patchbay set search.key` and paste it, or pipe it in")
	}
	values, err := readSecrets(cmd, "search key")
	if err != nil {
		return err
	}
	notes, err := e.app.Editor.SetSearchKey(cmd.Context(), values[0])
	return done(cmd, notes, err, "Stored the search key in the keychain.")
}

func (e *env) showSettings(cmd *cobra.Command, args []string, asJSON bool) error {
	s, invalid := e.home.Current()
	values := map[string]string{searchKey: e.app.Store.Vault.CheckedKeySource(cmd.Context(), s.Search.Credential), loginKey: strconv.FormatBool(autostart.Enabled())}
	for _, key := range settings.Keys() {
		values[key.Name] = cmp.Or(key.Get(s), key.Default)
	}
	if len(args) == 1 {
		value, found := values[args[0]]
		if !found {
			key, err := settings.FindKey(args[0])
			if err != nil {
				return err
			}
			value = values[key.Name]
		}
		if asJSON {
			return cmp.Or(invalid, printJSON(cmd, value))
		}
		say(cmd, "%s", value)
		return invalid
	}
	return cmp.Or(invalid, printValues(cmd, values, asJSON))
}

func printValues(cmd *cobra.Command, values map[string]string, asJSON bool) error {
	if asJSON {
		return printJSON(cmd, values)
	}
	return printTable(cmd, each(slices.Sorted(maps.Keys(values)), func(name string) []string { return []string{name, cmp.Or(values[name], "-")} }))
}
