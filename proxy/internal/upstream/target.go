package upstream

import (
	"slices"
	"strconv"

	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/profile"
)

// Target is a model on its gateway, with the wire and the quirks that are in force.
type Target struct {
	Model   *catalog.Model
	Gateway *gateway.Gateway
	Lessons []profile.Lesson

	WireName profile.Wire
	Wire     conv.Wire
	// OtherWires are those that auto may try next, in order.
	OtherWires []profile.Wire
	// WireIsGuess is set while nothing shows that the gateway serves the model over this wire.
	WireIsGuess bool
	Profile     profile.Profile
	// Origin marks the reasoning state that this model makes.
	Origin string

	lacksCompactEndpoint bool
	learnedWindow        int
}

// NewTarget applies the presets, the user's flags and then the lessons.
func NewTarget(model *catalog.Model, g *gateway.Gateway, lessons []profile.Lesson) *Target {
	t := &Target{Model: model, Gateway: g, Lessons: lessons}
	choice := model.ChooseWire(lessons)
	t.WireName, t.OtherWires, t.WireIsGuess = choice.Wire, choice.Others, choice.Guessed
	t.Wire = wireNamed(t.WireName)
	t.Profile = model.Profile(t.WireName)
	for _, lesson := range lessons {
		switch lesson.Flag {
		case profile.CompactFlag:
			t.lacksCompactEndpoint = true
		case profile.WindowFlag:
			t.learnedWindow, _ = strconv.Atoi(lesson.Value) // A damaged lesson is ignored.
		default:
			t.Profile.Learn(lesson)
		}
	}
	t.Profile.FullResponses = t.Profile.FullResponses && t.WireName == profile.Responses
	t.Origin = conv.Origin(g.URL, model.ID)
	if t.Profile.FullResponses {
		// OpenAI's encrypted state is good for all its models.
		t.Origin = conv.Origin(g.URL, "")
	}
	return t
}

// WireIsMissing reports whether a failure shows that the server has no such endpoint, for any model.
func WireIsMissing(failure *conv.Error) bool {
	return failure.Garbled || catalog.LacksEndpoint(failure.Status, failure.Message)
}

// With returns the target as it would be after one more lesson.
func (t *Target) With(lesson profile.Lesson) *Target {
	return NewTarget(t.Model, t.Gateway, append(slices.Clip(t.Lessons), lesson))
}

// SeesImages reports whether both the model and its gateway take images.
func (t *Target) SeesImages() bool { return t.Model.SeesImages() && !t.Profile.NoImages }

// Window returns the context window. If it is not known, tokens is a safe guess.
func (t *Target) Window() (tokens int, known bool) {
	tokens, known = t.Model.Window()
	if t.learnedWindow > 0 && (!known || t.learnedWindow < tokens) {
		return t.learnedWindow, true
	}
	return tokens, known
}

// CompactsItself reports whether the gateway has its own answer to a request for compaction.
func (t *Target) CompactsItself(request *conv.Request) bool {
	return t.Profile.FullResponses && (!request.CompactEndpoint || !t.lacksCompactEndpoint)
}
