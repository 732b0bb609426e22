package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"patchbay/app/editor"
	"patchbay/app/store"
	"patchbay/proxy"
)

type listedVerdict struct {
	Name   string `json:"name"`
	Result string `json:"result"`
	TookMS int64  `json:"took_ms"`
	Detail string `json:"detail,omitzero"`
	Fix    string `json:"fix,omitzero"`
}

func gatewayTestCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "test [GATEWAY[/MODEL]]", Short: "Try what Codex will need of a gateway; spends some tokens",
		Long: `Try the key, streaming, a tool call, a second turn, reasoning, the cache, an image and a
JSON schema. It tests the active model unless you name another, and spends about 10,000 tokens.
A protocol that the gateway lacks is changed to one that it has.`,
		Args: takes(0, 1), ValidArgsFunction: e.completing(gatewaysAndModels),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = e.showing(func(cmd *cobra.Command, args []string, state *store.State) error {
		if active := state.Settings.ActiveGateway(); active != nil {
			args = append(args, active.Name)
		} else if len(args) == 0 {
			return errors.New("no gateway is active; name the one to test, or add one with `patchbay gateway add NAME`")
		}
		slug, err := e.app.Editor.TestedModel(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if g, _, _ := state.Settings.Split(slug); g != nil && !g.IsPlan() {
			remark(cmd, "Testing "+slug+". This spends about 10,000 tokens.")
		}
		var verdicts []listedVerdict
		var failure error
		err = e.app.Editor.TestGateway(cmd.Context(), slug, func(v editor.Verdict) {
			verdicts = append(verdicts, listedVerdict{v.Name, v.Result, v.Took.Milliseconds(), v.Detail, v.Fix})
			if v.Result == proxy.Fail && failure == nil {
				failure = fmt.Errorf("%s failed the test of: %s", slug, v.Name)
			}
			if !*asJSON {
				printVerdict(cmd, v)
			}
		})
		if *asJSON {
			err = cmp.Or(err, printJSON(cmd, verdicts))
		}
		return cmp.Or(err, failure)
	})
	return cmd
}

func printVerdict(cmd *cobra.Command, v editor.Verdict) {
	say(cmd, "%-4s  %-12s  %7s  %s", v.Result, v.Name, v.Took.Round(time.Millisecond), v.Detail)
	if v.Fix != "" {
		say(cmd, "      Fix: %s", v.Fix)
	}
}
