package cli

import (
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"patchbay/app/editor"
	"patchbay/app/remedy"
)

// advice words a remedy for a terminal, as a sentence without its final stop.
func advice(r remedy.Remedy) string {
	name := shellName(r.Gateway)
	edit := "patchbay gateway edit " + name
	nameVariable := edit + " --key-env " + r.Subject
	if r.Gateway == "" {
		nameVariable = "patchbay set search.key_env " + r.Subject
	}
	raise := "patchbay set budget"
	if r.Gateway != "" {
		raise = edit + " --budget"
	} else if r.Subject != "" {
		raise = "patchbay project edit FOLDER --budget"
	}
	return map[remedy.Action]string{
		remedy.AddGateway:      "Add a gateway with `patchbay gateway add NAME`",
		remedy.ChooseGateway:   "Choose a gateway with `patchbay use GATEWAY`",
		remedy.SwitchGateway:   "Add credit at the gateway, or switch to another with `patchbay use GATEWAY`",
		remedy.CheckGateway:    "Check that the gateway is up; `" + edit + "` changes its URL and proxy setting",
		remedy.Wait:            "Wait a minute and try again",
		remedy.AddModel:        "Check the gateway's URL and the model's name, or add the model by hand with `patchbay model add " + name + "/MODEL`",
		remedy.UnpinModel:      "Choose the active model again with `patchbay use`",
		remedy.SetKey:          "Give the key with `" + edit + " --key-stdin`",
		remedy.LogInToChatGPT:  "Once `codex login status` shows a ChatGPT login, run `patchbay gateway refresh " + name + "`",
		remedy.RunKeyCommand:   "Run its key command in a terminal, and sign in if it asks; `" + edit + " --key-command COMMAND` changes it",
		remedy.SetCertificates: "Check its URL, or give its certificates with `" + edit + " --ca-cert FILE` or `--client-cert FILE`",
		remedy.SetSecretHeader: "Give its value with `" + edit + " --secret-header " + r.Subject + "`",
		remedy.NameKeyVariable: "If the key is good there too, run `" + nameVariable + "`",
		remedy.UseKeyVariable:  "To do without a keychain, keep the key in an environment variable and name that with --key-env",
		remedy.SetSearchKey:    "Give the key with `patchbay set search.key`",
		remedy.SetSearchURL:    "Give the address with `patchbay set search.url URL`",
		remedy.ChangeAddress:   "Choose another port with `patchbay set listen PORT`, or let `patchbay doctor --fix` find one",
		remedy.CorrectFile:     "Correct " + r.Subject,
		remedy.CheckFolder:     "Make sure that " + r.Subject + " can be written and that its disk has room",
		remedy.ConfigureCodex:  "Run `patchbay codex configure`",
		remedy.StartProxy:      "Start it with `patchbay serve`. A configured Codex starts it by itself",
		remedy.RestartProxy:    "Run `patchbay quit`, and start Patchbay again",

		remedy.RaiseBudget:        "Raise it with `" + raise + " AMOUNT/PERIOD`",
		remedy.ChooseProjectModel: "Choose a model with `patchbay project edit FOLDER --model GATEWAY/MODEL`",
	}[r.Action]
}

// shellName returns a gateway's name, or NAME if a shell would not take it as it is.
func shellName(name string) string {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}) {
		return "NAME"
	}
	return name
}

// withAdvice follows a message with its remedy, if it has one.
func withAdvice(message string, r remedy.Remedy) string {
	if r.Action == "" {
		return message
	}
	if !strings.HasSuffix(message, "?") {
		message = strings.TrimRight(message, ". ") + "."
	}
	return message + " " + advice(r) + "."
}

// errorText is an error with the remedy that it carries.
func errorText(err error) string { return withAdvice(err.Error(), remedy.Of(err)) }

func remarkNotes(cmd *cobra.Command, notes editor.Notes) {
	for _, note := range notes {
		remark(cmd, withAdvice(note.String(), note.Remedy))
	}
}
