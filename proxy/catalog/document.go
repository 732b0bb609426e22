package catalog

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// documentBudget is the size at which hidden models that nobody has edited are
// left out. Codex must fetch and parse the document within five seconds.
const documentBudget = 8 << 20

// document holds the default prompt once, though most entries repeat it and it
// makes up most of the body.
type document struct {
	parts  [][]byte // the body, cut wherever prompt goes
	prompt []byte   // the whole member, with its name
	etag   string
}

// WriteDocument writes the body of /v1/models, without ever holding all of it.
func (c *Catalog) WriteDocument(w io.Writer) error {
	d, out := c.document(), bufio.NewWriterSize(w, 256<<10)
	for i, part := range d.parts {
		if i > 0 {
			_, _ = out.Write(d.prompt) // Flush reports a failure
		}
		_, _ = out.Write(part)
	}
	return out.Flush()
}

// ETag returns the document's quoted entity tag, which is the same in every process.
func (c *Catalog) ETag() string { return c.document().etag }

// codexEntry is one of the document's "models".
type codexEntry struct {
	Slug string `json:"slug"`
	Metadata
	Levels         []reasoningLevel `json:"supported_reasoning_levels"`
	Tiers          []serviceTier    `json:"service_tiers,omitzero"`
	Priority       int              `json:"priority"`
	SupportedInAPI bool             `json:"supported_in_api"`
	// Older releases of Codex require these two.
	ParallelCalls bool `json:"supports_parallel_tool_calls"`
	Summaries     bool `json:"supports_reasoning_summaries"`
	// Rest holds the further members of a ChatGPT account's own entry.
	Rest map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // The linter does not know this option of the JSON package.
}

type reasoningLevel struct {
	Effort      string `json:"effort"`
	Description string `json:"description"`
}

type serviceTier struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
}

// openAIEntry is one of the document's "data", for clients other than Codex.
type openAIEntry struct {
	ID          string `json:"id"`
	Object      string `json:"object"`
	Created     int    `json:"created"`
	OwnedBy     string `json:"owned_by"`
	MaxModelLen int    `json:"max_model_len"`
}

func (c *Catalog) writeDocument() document {
	body := struct {
		Object string        `json:"object"`
		Data   []openAIEntry `json:"data"`
		Models []codexEntry  `json:"models"`
	}{Object: "list"}
	add := func(entry codexEntry, owner string) {
		entry.Priority = len(body.Models)
		if entry.BaseInstructions == defaultPrompt {
			entry.BaseInstructions = "" // No other entry can be empty, so this marks the place of the prompt.
		}
		body.Models = append(body.Models, entry)
		if entry.Visibility == "list" {
			body.Data = append(body.Data, openAIEntry{ID: entry.Slug, Object: "model", OwnedBy: owner, MaxModelLen: entry.ContextWindow})
		}
	}
	add(c.activeEntry(), ActiveSlug)
	for _, m := range c.documented() {
		add(c.entry(m.Slug, m), m.Gateway)
	}
	for _, entry := range c.formerEntries() {
		add(entry, "")
	}
	for _, slug := range append(codexSlugs(), ReviewSlug) {
		add(c.standIn(slug), ActiveSlug)
	}
	// Every value has a JSON form, so this cannot fail.
	text, _ := json.Marshal(body, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	const member = `"` + promptField + `":`
	prompt, _ := jsontext.AppendQuote([]byte(member), defaultPrompt)
	sum := sha256.New()
	sum.Write(text)
	sum.Write(prompt)
	return document{bytes.Split(text, []byte(member+`""`)), prompt, fmt.Sprintf(`"%x"`, sum.Sum(nil)[:8])}
}

// documented includes hidden models, so that Codex drives them well when they are named with -m.
func (c *Catalog) documented() []*Model {
	const entryOverhead = 1200
	size := 0
	return slices.DeleteFunc(slices.Clone(c.models), func(m *Model) bool {
		if !m.Visible() && !m.Edited && (m.notForChat || size > documentBudget) {
			return true
		}
		size += len(m.BaseInstructions) + entryOverhead
		return false
	})
}

func (c *Catalog) entry(slug string, m *Model) codexEntry {
	entry := codexEntry{Slug: slug, Metadata: m.Metadata, SupportedInAPI: true, ParallelCalls: true, Summaries: m.SupportsSummary}
	// Without an override Codex would ask for ReviewSlug, and a thread that is
	// pinned to one vendor would be reviewed by the active model of another.
	entry.AutoReviewModel = cmp.Or(m.AutoReviewModel, c.input.AutoReviewModel, slug)
	if m.origin(reviewField) == FromGateway {
		entry.AutoReviewModel = cmp.Or(c.input.AutoReviewModel, m.AutoReviewModel) // The user's choice comes before the gateway's.
	}
	if c.input.VisionModel != "" && !m.SeesImages() {
		entry.InputModalities = slices.Concat(m.InputModalities, []string{"image"})
	}
	if entry.ApplyPatchToolType == "none" {
		entry.ApplyPatchToolType = ""
	}
	entry.Levels = m.offeredLevels()
	for _, tier := range m.ServiceTiers {
		entry.Tiers = append(entry.Tiers, serviceTier{tier, tier, "Service tier " + tier})
	}
	m.addOwn(&entry)
	return entry
}

// aliasEntry gives a slug the metadata of the model that it leads to.
func (c *Catalog) aliasEntry(slug string) (entry codexEntry, target string) {
	m := c.Described(slug)
	if m == nil {
		m = &Model{Slug: "no model yet", Metadata: defaultMetadata()}
	}
	return c.entry(slug, m), m.Slug
}

func (c *Catalog) activeEntry() codexEntry {
	entry, target := c.aliasEntry(ActiveSlug)
	// Codex shows this name in its footer and in /status, where users look to see where their code goes.
	entry.DisplayName, entry.Visibility = target+" via Patchbay", "list"
	entry.Description = "Follows the model chosen in Patchbay, now " + target
	if len(c.input.ProjectModels) > 0 {
		// Codex does not say which folder it is in when it asks for this list.
		entry.DisplayName = "The project's model, or " + entry.DisplayName
		c.widenForProjects(&entry)
	}
	return entry
}

// standIn replaces a model that Codex bundles, which some releases merge into the picker.
func (c *Catalog) standIn(slug string) codexEntry {
	entry, target := c.aliasEntry(slug)
	entry.Rest = nil // It is large, and there are many stand-ins.
	entry.DisplayName, entry.Description, entry.Visibility = slug, "Answered by "+target, "hide"
	if c.input.ShowCodexModels && slug != ReviewSlug {
		entry.Visibility = "list"
	}
	return entry
}
