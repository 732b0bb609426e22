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

// itemsFor returns the history with images that a target can take. It asks no model.
func (l *loop) itemsFor(t *upstream.Target, note conv.Noter) []conv.Item {
	if l.mustReplaceImages(t) {
		return vision.Replace(l.request.Items, l.descriptions, note)
	}
	return l.exchange.server.memory.images.Fit(l.request, t.Origin, &t.Profile, note)
}

// isAboutImages is true of Patchbay's own requests, which are pointless without their images.
func (l *loop) isAboutImages() bool {
	role := l.exchange.caller.Role
	return role == record.Vision || role == record.Check
}

func (l *loop) mustReplaceImages(t *upstream.Target) bool {
	return !t.SeesImages() && !l.isAboutImages()
}

// describeImages asks the vision model about the images that the target cannot see.
func (l *loop) describeImages(ctx context.Context) []vision.Description {
	x := l.exchange
	if x.config.VisionModel == "" || !l.mustReplaceImages(l.target) {
		return nil
	}
	// Descriptions are shared between threads, so a project that may not ask for one gets none that another has asked for.
	if eyes, _, err := x.config.Catalog.Resolve(x.config.VisionModel); err == nil && !x.permit.Allows(eyes.Gateway) {
		if len(conv.Images(l.request.Items)) > 0 {
			x.journal.Note(record.Route, "did not ask the vision model %s, which the project does not allow", eyes.Slug)
		}
		return nil
	}
	return x.server.memory.describer.Describe(ctx, conv.Images(l.request.Items), x.askAboutImages(x.config.VisionModel))
}

// askAboutImages returns the means to show images to one model, in requests with records of their own.
func (x *exchange) askAboutImages(slug string) conv.Ask {
	return func(ctx context.Context, request *conv.Request) ([]conv.Item, *conv.Error) {
		request.Model = slug
		nested := x.server.newExchange(x.config, record.Vision)
		nested.placement = x.placement
		return nested.ask(ctx, request)
	}
}

// leaveOutBadImages meets a complaint about an image, and reports whether the request has changed.
func (l *loop) leaveOutBadImages(ctx context.Context, cause *conv.Error) bool {
	if !learn.FaultsAnImage(cause) || !l.target.SeesImages() || l.isAboutImages() || len(conv.Images(l.request.Items)) == 0 {
		return false
	}
	ask := l.exchange.askAboutImages(l.target.Model.Slug)
	found := l.exchange.server.memory.images.FindRefused(l.target.Origin, l.request.Items, func(images []conv.Part) bool {
		_, failure := ask(ctx, &conv.Request{Items: userAsks("Reply with the one word: seen", images...)})
		return failure != nil && learn.FaultsAnImage(failure)
	})
	if !found {
		// No single image is to blame, so this one request goes without them all.
		l.target = l.target.With(profile.Lesson{Flag: "no_images", Value: "true"})
	}
	return true
}
