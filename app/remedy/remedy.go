// Package remedy says what a user can do about a problem. A remedy is data: the
// command line words it as a command, and the window as a button or a sentence.
package remedy

import "errors"

// Action is a kind of remedy.
type Action string

// The actions. A comment names the fields of Remedy that an action uses.
const (
	AddGateway      Action = "add_gateway"
	ChooseGateway   Action = "choose_gateway"
	SwitchGateway   Action = "switch_gateway"    // Gateway has no credit left.
	CheckGateway    Action = "check_gateway"     // Gateway may be down, or its URL wrong.
	Wait            Action = "wait"              // The fault will pass.
	AddModel        Action = "add_model"         // Gateway does not list the model that is needed.
	UnpinModel      Action = "unpin_model"       // Choosing the active model again undoes Codex's /model.
	SetKey          Action = "set_key"           // Gateway
	LogInToChatGPT  Action = "log_in_to_chatgpt" // Gateway is a plan, which uses the login of Codex.
	RunKeyCommand   Action = "run_key_command"   // Gateway's command failed, or its key was refused.
	SetCertificates Action = "set_certificates"  // Gateway
	SetSecretHeader Action = "set_secret_header" // Gateway, and the header's name as Subject
	// NameKeyVariable confirms the variable in Subject for Gateway, or for search if that is empty.
	NameKeyVariable Action = "name_key_variable"
	UseKeyVariable  Action = "use_key_variable" // The keychain cannot be used, and a variable needs none.
	SetSearchKey    Action = "set_search_key"
	SetSearchURL    Action = "set_search_url"
	ChangeAddress   Action = "change_address"
	CorrectFile     Action = "correct_file" // Subject is the path.
	CheckFolder     Action = "check_folder" // The folder in Subject is full, or cannot be written.
	ConfigureCodex  Action = "configure_codex"
	StartProxy      Action = "start_proxy"
	RestartProxy    Action = "restart_proxy"
	// RaiseBudget is about Gateway, or the project whose folder is Subject, or with neither the overall budget.
	RaiseBudget        Action = "raise_budget"
	ChooseProjectModel Action = "choose_project_model" // Subject is the project's folder.
)

// Actions lists every action, so that an interface can test that it words them all.
func Actions() []Action {
	return []Action{
		AddGateway, ChooseGateway, SwitchGateway, CheckGateway, Wait, AddModel, UnpinModel, SetKey, SetSecretHeader, RunKeyCommand, SetCertificates, NameKeyVariable,
		UseKeyVariable, SetSearchKey, SetSearchURL, ChangeAddress, CorrectFile, CheckFolder, ConfigureCodex, StartProxy, RestartProxy,
		RaiseBudget, ChooseProjectModel,
		LogInToChatGPT,
	}
}

// Remedy is an action with the facts that it needs. The zero value means that
// there is nothing to suggest.
type Remedy struct {
	Action  Action `json:"action"`
	Gateway string `json:"gateway,omitzero"`
	Subject string `json:"subject,omitzero"`
}

type errorWithRemedy struct {
	error
	remedy Remedy
}

func (e errorWithRemedy) Unwrap() error { return e.error }

// For attaches the remedy to an error, whose text stays as it is.
func (r Remedy) For(err error) error { return errorWithRemedy{err, r} }

// Of returns the remedy that is attached to err or to an error inside it.
func Of(err error) Remedy {
	found, _ := errors.AsType[errorWithRemedy](err)
	return found.remedy
}
