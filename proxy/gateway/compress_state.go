package gateway

import (
	"sync"
	"time"
)

const (
	// compressionPause follows a failure that may have had nothing to do with compression.
	compressionPause = time.Minute
	// An endpoint is probed again after these times, by what the last probe found.
	unclearLifetime, refusalLifetime, encodingLifetime = 10 * time.Minute, 24 * time.Hour, 30 * 24 * time.Hour
)

// Encoding is what has been found out about compressed requests to one endpoint.
type Encoding struct {
	Name    string    `json:"name,omitzero"` // gzip, zstd, or empty if it reads neither
	Expires time.Time `json:"expires"`
}

// EncodingStore keeps findings across restarts, by the endpoint's URL. Losing one costs only another probe.
type EncodingStore interface {
	Load(endpoint string) Encoding
	Save(endpoint string, found Encoding)
}

// compression decides whether the next request to one endpoint is compressed.
type compression struct {
	save func(Encoding)

	lock        sync.Mutex
	found       Encoding
	proven      bool // A preset names the encoding, or a model has answered a request in it.
	probing     bool
	pausedUntil time.Time
}

// compressionAt returns the state of one of the gateway's endpoints.
func (p *pool) compressionAt(g *Gateway, endpoint string) *compression {
	key := g.presetEncoding() + " " + endpoint
	if known, ok := p.endpoints.Load(key); ok {
		return known.(*compression)
	}
	state := &compression{save: func(Encoding) {}}
	switch store := g.Encodings; {
	case g.presetEncoding() != "":
		state.found.Name, state.proven = g.presetEncoding(), true
	case store != nil:
		state.save = func(found Encoding) { store.Save(endpoint, found) }
		if stored := store.Load(endpoint); time.Now().Before(stored.Expires) {
			state.found = stored
		}
	}
	known, _ := p.endpoints.LoadOrStore(key, state)
	return known.(*compression)
}

func (g *Gateway) presetEncoding() string {
	if g.Preset == nil {
		return ""
	}
	return g.Preset.Compression
}

func (c *compression) current() (encoding string, proven bool) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if time.Now().Before(c.pausedUntil) {
		return "", c.proven
	}
	return c.found.Name, c.proven
}

func (c *compression) confirm() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.proven = true
}

func (c *compression) pause(length time.Duration) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.pausedUntil = time.Now().Add(length)
}

// giveUp is for an endpoint that has failed a compressed request although it seemed to read them.
func (c *compression) giveUp() {
	c.pause(refusalLifetime)
	c.save(Encoding{Expires: time.Now().Add(refusalLifetime)})
}

// claimProbe reports whether the caller should probe the endpoint now. Only one caller is told so.
func (c *compression) claimProbe() bool {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.found.Name != "" || c.probing || time.Now().Before(c.found.Expires) {
		return false
	}
	c.probing = true
	return true
}

func (c *compression) finishProbe(encoding string, lifetime time.Duration) {
	found := Encoding{encoding, time.Now().Add(lifetime)}
	c.save(found)
	c.lock.Lock()
	defer c.lock.Unlock()
	c.found, c.probing = found, false
}
