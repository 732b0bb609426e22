package proxy

import (
	"context"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

const describePrompt = "Describe this image for a programmer who cannot see it. Copy all text, code and error messages exactly. " +
	"Then give the layout, the colours and anything that looks wrong. Answer with the description alone."

// longestDescription bounds, in bytes, what is remembered of a vision model that rambles.
const longestDescription = 32 << 10

// fitImages replaces the images that a target cannot take with a description or a placeholder.
func (d *dialogue) fitImages(ctx context.Context, t *target, items []conv.Item) []conv.Item {
	images := conv.Images(items)
	if len(images) == 0 {
		return items
	}
	if !t.seesImages() && !d.isAboutImages() {
		return d.replaceImages(ctx, items, images)
	}
	surplus := 0
	if t.profile.MaxImages > 0 {
		surplus = len(images) - t.profile.MaxImages
	}
	return conv.ReplaceImages(items, func(image conv.Part) conv.Part {
		if surplus--; surplus >= 0 {
			d.note(record.Drop, "left out the oldest images, as the gateway takes at most %d", t.profile.MaxImages)
			return conv.Say("[An older image is left out.]")
		}
		if _, _, inline := image.DataURL(); t.profile.InlineImagesOnly && !inline {
			d.note(record.Drop, "left out an image given by URL, as the gateway takes only inline images")
			return conv.Say("[An image is left out, as this model cannot fetch it: " + clip(image.Text.String(), longestNote) + "]")
		}
		return image
	})
}

// isAboutImages is true of Patchbay's own requests, which are pointless without their image.
func (d *dialogue) isAboutImages() bool {
	return d.record.Kind == record.Vision || d.record.Kind == record.Check
}

func (d *dialogue) replaceImages(ctx context.Context, items []conv.Item, images []conv.Part) []conv.Item {
	descriptions, i := d.describeAll(ctx, images), -1
	return conv.ReplaceImages(items, func(conv.Part) conv.Part {
		switch i++; {
		case descriptions[i].text != nil:
			d.note(record.Repair, "gave the model descriptions of its images, by %s", d.config.VisionModel)
			return conv.Part{Text: append(rawjson.Text(`[An image, as another model describes it]\n`), descriptions[i].text...)}
		case descriptions[i].failure != nil:
			d.note(record.Drop, "left out an image that could not be described: %v", descriptions[i].failure)
		default:
			d.note(record.Drop, "left out images, as the model does not take them")
		}
		return conv.Say("[An image is left out: this model cannot see it. Tell the user if it matters.]")
	})
}

// description is what the vision model made of an image; it is empty without such a model.
type description struct {
	text    rawjson.Text
	failure *conv.Error
	// abandoned is set if the request that asked for it ended first.
	abandoned bool
}

func (d *dialogue) describeAll(ctx context.Context, images []conv.Part) []description {
	descriptions := make([]description, len(images))
	if d.config.VisionModel == "" {
		return descriptions
	}
	var group errgroup.Group
	var outage atomic.Pointer[conv.Error]
	group.SetLimit(4)
	for i, image := range images {
		group.Go(func() error {
			descriptions[i] = d.describeImage(ctx, image, outage.Load())
			if failure := descriptions[i].failure; failure != nil && (failure.Passing() || failure.Fault == record.BadKey) {
				outage.Store(failure)
			}
			return nil
		})
	}
	_ = group.Wait()
	return descriptions
}

// describeImage asks once for each image, so that the thread's prompt stays the
// same. During an outage it gives only what is known.
func (d *dialogue) describeImage(ctx context.Context, image conv.Part, outage *conv.Error) description {
	memory := d.server.memory
	hash := memory.hash(image.Text)
	for {
		shared, _, _ := memory.describing.Do(strconv.FormatUint(hash, 16), func() (any, error) {
			if known, found := memory.descriptions.Get(hash); found {
				return description{text: known}, nil
			} else if outage != nil {
				return description{failure: outage}, nil
			}
			got := d.askVisionModel(ctx, image)
			if got.failure == nil {
				memory.descriptions.Add(hash, got.text)
			}
			return got, nil
		})
		if got := shared.(description); !got.abandoned || ctx.Err() != nil {
			return got
		}
	}
}

func (d *dialogue) askVisionModel(ctx context.Context, image conv.Part) description {
	request := &conv.Request{Model: d.config.VisionModel, Items: []conv.Item{conv.UserSays(conv.Say(describePrompt), image)}}
	answer, failure := d.server.newExchange(d.config, record.Vision).ask(ctx, request)
	text := conv.Said(answer).AppendPlain(nil)
	if failure == nil && len(text) == 0 {
		failure = conv.Errorf(record.Refused, "%s reached its output limit before it wrote anything", d.config.VisionModel)
	}
	if failure != nil {
		return description{failure: failure, abandoned: ctx.Err() != nil}
	}
	return description{text: rawjson.Quote(text[:min(len(text), longestDescription)])}
}
