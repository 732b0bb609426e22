// Package vision has another model describe images for a model that cannot see them.
package vision

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

const describePrompt = "Describe this image for a programmer who cannot see it. Copy all text, code and error messages exactly. " +
	"Then give the layout, the colours and anything that looks wrong. Answer with the description alone."

const (
	// longestDescription bounds, in bytes, what is remembered of a vision model that rambles.
	longestDescription = 32 << 10
	mostRemembered     = 1024
	mostAtOnce         = 4
)

// Store keeps descriptions across restarts, by the digest of their image.
type Store interface {
	Load(digest string) (text string, found bool)
	Save(digest, text string)
}

// Description is what the vision model made of an image, or why it made nothing.
type Description struct {
	Text    rawjson.Text
	Failure *conv.Error
	// abandoned is set if the request that asked for it ended first.
	abandoned bool
}

// Describer asks once for each image, so that a thread's prompt stays the same. It is safe for concurrent use.
type Describer struct {
	store    Store // nil: nothing outlives the process
	recent   *lru.Cache[string, rawjson.Text]
	underWay singleflight.Group
}

// NewDescriber returns a Describer. The store may be nil.
func NewDescriber(store Store) *Describer {
	recent, _ := lru.New[string, rawjson.Text](mostRemembered) // It fails only for a size below one.
	return &Describer{store: store, recent: recent}
}

// Describe returns a description for each image, in order. Once the vision model
// turns out to be down, it gives only those that are known.
func (d *Describer) Describe(ctx context.Context, images []conv.Part, ask conv.Ask) []Description {
	descriptions := make([]Description, len(images))
	var group errgroup.Group
	var outage atomic.Pointer[conv.Error]
	group.SetLimit(mostAtOnce)
	for i, image := range images {
		group.Go(func() error {
			descriptions[i] = d.describe(ctx, image, ask, outage.Load())
			if failure := descriptions[i].Failure; failure != nil && (failure.Passing() || failure.Fault == record.BadKey) {
				outage.Store(failure)
			}
			return nil
		})
	}
	_ = group.Wait()
	return descriptions
}

func (d *Describer) describe(ctx context.Context, image conv.Part, ask conv.Ask, outage *conv.Error) Description {
	sum := sha256.Sum256(image.Text)
	digest := hex.EncodeToString(sum[:16])
	for {
		shared, _, _ := d.underWay.Do(digest, func() (any, error) {
			if known, found := d.recall(digest); found {
				return Description{Text: known}, nil
			}
			if outage != nil {
				return Description{Failure: outage}, nil
			}
			description := askForDescription(ctx, image, ask)
			if description.Failure == nil {
				d.remember(digest, description.Text)
			}
			return description, nil
		})
		if description := shared.(Description); !description.abandoned || ctx.Err() != nil {
			return description
		}
	}
}

func (d *Describer) recall(digest string) (rawjson.Text, bool) {
	if text, found := d.recent.Get(digest); found || d.store == nil {
		return text, found
	}
	stored, found := d.store.Load(digest)
	if !found {
		return nil, false
	}
	text := rawjson.Quote(stored)
	d.recent.Add(digest, text)
	return text, true
}

func (d *Describer) remember(digest string, text rawjson.Text) {
	d.recent.Add(digest, text)
	if d.store != nil {
		d.store.Save(digest, text.String())
	}
}

func askForDescription(ctx context.Context, image conv.Part, ask conv.Ask) Description {
	answer, failure := ask(ctx, &conv.Request{Items: []conv.Item{conv.UserSays(conv.Say(describePrompt), image)}})
	text := conv.Said(answer).AppendPlain(nil)
	if failure == nil && len(text) == 0 {
		failure = conv.Errorf(record.Refused, "the vision model reached its output limit before it wrote anything")
	}
	if failure != nil {
		return Description{Failure: failure, abandoned: ctx.Err() != nil}
	}
	return Description{Text: rawjson.Quote(text[:min(len(text), longestDescription)])}
}
