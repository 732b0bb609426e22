package cli

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"patchbay/app/store"
	"patchbay/proxy/profile"
)

// lessonIsAbout reports whether a lesson is about GATEWAY or GATEWAY/MODEL. An empty target matches all.
func lessonIsAbout(lesson profile.Lesson, target string) bool {
	name, id, _ := strings.Cut(target, "/")
	return target == "" || strings.EqualFold(lesson.Gateway, name) && (id == "" || lesson.Model == "" || lesson.Model == id)
}

func lessonsOf(state *store.State, target string) []profile.Lesson {
	return slices.DeleteFunc(slices.Clone(state.Lessons), func(lesson profile.Lesson) bool { return !lessonIsAbout(lesson, target) })
}

// optionalTarget returns the GATEWAY[/MODEL] that may start args, if the gateway exists.
func optionalTarget(state *store.State, args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	name, _, _ := strings.Cut(args[0], "/")
	_, err := state.Settings.Gateway(name)
	return args[0], err
}

func gatewayLearnedCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "learned [GATEWAY[/MODEL]]", Short: "List the quirks learned from gateways' refusals",
		Args: takes(0, 1), ValidArgsFunction: e.completing(gatewaysAndModels),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = e.showing(func(cmd *cobra.Command, args []string, state *store.State) error {
		target, err := optionalTarget(state, args)
		if err != nil {
			return err
		}
		return printList(cmd, *asJSON, lessonsOf(state, target), "Nothing has been learned.", []string{"FOR", "FLAG", "VALUE", "EXPIRES", "BECAUSE"}, func(l profile.Lesson) []string {
			return []string{strings.TrimSuffix(l.Gateway+"/"+l.Model, "/"), l.Flag, l.Value, humanize.Time(l.Expires), shorten(l.Reason, 80)}
		})
	})
	return cmd
}

func gatewayForgetCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "forget GATEWAY[/MODEL] [FLAG]", Short: "Forget learned quirks", Args: takes(1, 2), ValidArgsFunction: e.completing(gatewaysAndModels),
		RunE: e.showing(func(cmd *cobra.Command, args []string, state *store.State) error {
			target, err := optionalTarget(state, args)
			if err != nil {
				return err
			}
			count, err := e.app.Store.Forget(func(l profile.Lesson) bool { return lessonIsAbout(l, target) && (len(args) == 1 || l.Flag == args[1]) })
			return done(cmd, nil, err, "Forgot %s.", counted(count, "learned quirk"))
		}),
	}
}
