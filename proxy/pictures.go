package proxy

import (
	"context"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/learn"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/internal/vision"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// pictures gets a request's images into the form that a model can take.
type pictures struct {
	exchange *exchange
	// descriptions stand in for the images that the model cannot see.
	descriptions []vision.Description
}

// areTheQuestion is true of Patchbay's own requests, which are pointless without their images.
func (p *pictures) areTheQuestion() bool {
	role := p.exchange.caller.Role
	return role == record.Vision || role == record.Check
}

// describe asks the vision model about the images that a target cannot see.
func (p *pictures) describe(ctx context.Context, target *upstream.Target, request *conv.Request) {
	x := p.exchange
	p.descriptions = nil
	if x.config.VisionModel == "" || target.SeesImages() || p.areTheQuestion() {
		return
	}
	images := conv.Images(request.Items)
	// Descriptions are shared between threads, so a project that may not ask for one gets none that another has asked for.
	if eyes, _, err := x.config.Catalog.Resolve(x.config.VisionModel); err == nil && !x.door.permit.Allows(eyes.Gateway) && len(images) > 0 {
		x.journal.Note(record.Route, "did not ask the vision model %s, which the project does not allow", eyes.Slug)
		return
	}
	p.descriptions = x.server.memory.describer.Describe(ctx, images, p.askerOf(x.config.VisionModel))
}

// itemsFor returns the history with images that a target can take. It asks no model.
func (p *pictures) itemsFor(target *upstream.Target, request *conv.Request, note conv.Noter) []conv.Item {
	if !target.SeesImages() && !p.areTheQuestion() {
		return vision.Replace(request.Items, p.descriptions, note)
	}
	return p.exchange.server.memory.images.Fit(request, target.Origin, &target.Profile, note)
}

// leaveOutRefused meets a complaint about an image, which may take some small requests
// to the model. It returns the target to ask again, or nil if the complaint is about something else.
func (p *pictures) leaveOutRefused(ctx context.Context, target *upstream.Target, request *conv.Request, refusal *conv.Error) *upstream.Target {
	if !learn.FaultsAnImage(refusal) || !target.SeesImages() || p.areTheQuestion() || len(conv.Images(request.Items)) == 0 {
		return nil
	}
	ask := p.askerOf(target.Model.Slug)
	found := p.exchange.server.memory.images.FindRefused(target.Origin, request.Items, func(images []conv.Part) bool {
		_, failure := ask(ctx, &conv.Request{Items: userAsks("Reply with the one word: seen", images...)})
		return failure != nil && learn.FaultsAnImage(failure)
	})
	if !found {
		// No single image is to blame, so this one request goes without them all.
		return target.With(profile.Lesson{Flag: "no_images", Value: "true"})
	}
	return target
}

// askerOf returns the means to show images to one model, in requests with records of their own.
func (p *pictures) askerOf(slug string) conv.Ask {
	x := p.exchange
	return func(ctx context.Context, request *conv.Request) ([]conv.Item, *conv.Error) {
		request.Model = slug
		nested := x.server.newExchange(x.config, record.Vision)
		nested.door.placement = x.door.placement
		return nested.ask(ctx, request)
	}
}
