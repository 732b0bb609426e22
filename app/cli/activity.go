package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"patchbay/app/activity"
	"patchbay/app/health"
	"patchbay/app/usage"
	"patchbay/proxy/record"
)

// Fixed columns, since --follow cannot see the rows to come.
const activityRow = "%-8s  %-10s  %-10s  %6s  %6s  %6s  %5s  %5s  %s"

// listedRequest is a record with the figures that follow from it. Nil is unknown.
type listedRequest struct {
	record.Record
	Speed      *float64 `json:"tokens_per_second"`
	CacheShare *float64 `json:"cache_share"`
}

func listRequest(r record.Record) listedRequest {
	return listedRequest{r, ifKnown(activity.Speed(r)), ifKnown(activity.CacheShare(r))}
}

func ifKnown(figure float64, known bool) *float64 {
	if !known {
		return nil
	}
	return &figure
}

func activityCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "activity", Short: "List the latest requests, with each repair, retry and error", Args: takes(0, 0),
		Long: fmt.Sprintf("List the running proxy's latest requests, oldest first. It remembers %d, and no prompts.", activity.Kept),
	}
	asJSON := jsonFlag(cmd)
	follow := cmd.Flags().BoolP("follow", "f", false, "go on printing requests as they end; with --json, one on each line")
	last := cmd.Flags().UintP("last", "n", 0, "how many to list (default 20, or all with --json)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *last == 0 && !*asJSON {
			*last = 20
		}
		latest := func(all []record.Record) []record.Record {
			return all[len(all)-int(min(uint(len(all)), cmp.Or(*last, uint(len(all))))):]
		}
		if *follow {
			return e.followActivity(cmd, *asJSON, latest)
		}
		live := e.app.Client.Live(cmd.Context())
		if !live.Status.Running {
			remark(cmd, "The proxy is not running. Earlier requests are in "+e.app.Home.LogFile())
		} else if len(live.Requests) == 0 && !*asJSON {
			remark(cmd, "No requests yet.")
		}
		if *asJSON {
			return printJSON(cmd, each(latest(live.Requests), listRequest))
		}
		for i, r := range latest(live.Requests) {
			printRequest(cmd, r, i == 0)
		}
		return nil
	}
	return cmd
}

func (e *env) followActivity(cmd *cobra.Command, asJSON bool, latest func([]record.Record) []record.Record) error {
	type identity struct {
		id    uint64
		start int64 // ids start again with the proxy
	}
	var seen map[identity]bool
	first := true
	lines := jsontext.NewEncoder(cmd.OutOrStdout(), activity.JSON())
	return e.app.Client.Follow(cmd.Context(), func(live health.Live) {
		skipped := 0
		if seen == nil {
			skipped = len(live.Requests) - len(latest(live.Requests))
			remark(cmd, "Following requests; Ctrl-C stops.")
		}
		ended := map[identity]bool{}
		for i, r := range live.Requests {
			key := identity{r.ID, r.Start.UnixNano()}
			switch ended[key] = r.State != record.Running; {
			case !ended[key] || seen[key] || i < skipped:
			case asJSON:
				_ = json.MarshalEncode(lines, listRequest(r), activity.JSON()) // a closed pipe ends the process
			default:
				printRequest(cmd, r, first)
				first = false
			}
		}
		if len(ended) > 0 || seen == nil {
			seen = ended
		}
	})
}

func printRequest(cmd *cobra.Command, r record.Record, withHeading bool) {
	if withHeading {
		say(cmd, activityRow, "TIME", "KIND", "STATE", "FIRST", "IN", "OUT", "TOK/S", "CACHE", "MODEL")
	}
	first, in, out, rate, cache := "-", "-", "-", "-", "-"
	if r.FirstToken > 0 {
		first = fmt.Sprintf("%.2fs", r.FirstToken.Seconds())
	}
	if r.Usage != nil {
		in, out = usage.FormatTokens(r.Usage.Input), usage.FormatTokens(r.Usage.Output)
	}
	if perSecond, known := activity.Speed(r); known {
		rate = fmt.Sprintf("%.0f", perSecond)
	}
	if share, known := activity.CacheShare(r); known {
		cache = fmt.Sprintf("%.0f%%", 100*share)
	}
	say(cmd, activityRow, r.Start.Local().Format(time.TimeOnly), r.Kind, r.State, first, in, out, rate, cache, activity.Model(r))
	if r.FallbackFor != "" {
		say(cmd, "          fallback for %s", r.FallbackFor)
	}
	for _, note := range r.Notes {
		say(cmd, "          %s: %s", strings.ReplaceAll(string(note.Kind), "_", " "), note.Text)
	}
	if r.Error != "" {
		say(cmd, "          error: %s", r.Error)
	}
}
