package proxy

import (
	"context"
	"strconv"

	"golang.org/x/sync/errgroup"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

const describePrompt = "Describe this image for a programmer who cannot see it. Copy all text, code and error messages exactly. " +
	"Then give the layout, the colours and anything that looks wrong. Answer with the description alone."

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
	descriptions, failures := make([]rawjson.Text, len(images)), make([]error, len(images))
	if d.config.VisionModel != "" {
		var group errgroup.Group
		group.SetLimit(4)
		for i, image := range images {
			group.Go(func() error {
				descriptions[i], failures[i] = d.describeImage(ctx, image)
				return nil
			})
		}
		_ = group.Wait()
	}
	i := -1
	return conv.ReplaceImages(items, func(conv.Part) conv.Part {
		switch i++; {
		case descriptions[i] != nil:
			d.note(record.Repair, "gave the model descriptions of its images, by %s", d.config.VisionModel)
			return conv.Part{Text: append(rawjson.Text(`[An image, as another model describes it]\n`), descriptions[i]...)}
		case failures[i] != nil:
			d.note(record.Drop, "left out an image that could not be described: %v", failures[i])
		default:
			d.note(record.Drop, "left out images, as the model takes only text")
		}
		return conv.Say("[An image is left out: this model cannot see images. Tell the user if it matters.]")
	})
}

// describeImage asks once for each image, so that the thread's prompt stays the same.
func (d *dialogue) describeImage(ctx context.Context, image conv.Part) (rawjson.Text, error) {
	memory := d.server.memory
	hash := memory.hash(image.Text)
	description, err, _ := memory.describing.Do(strconv.FormatUint(hash, 16), func() (any, error) {
		if known, found := memory.descriptions.Get(hash); found {
			return known, nil
		}
		request := &conv.Request{Model: d.config.VisionModel, Size: len(image.Text), Items: []conv.Item{conv.UserSays(conv.Say(describePrompt), image)}}
		answer, failure := d.server.newExchange(d.config, record.Vision).ask(ctx, request)
		if failure != nil {
			return rawjson.Text(nil), failure
		}
		memory.descriptions.Add(hash, conv.Said(answer))
		return conv.Said(answer), nil
	})
	return description.(rawjson.Text), err
}
