// Package keychain keeps keys in the operating system's keychain. There is no
// fallback to a file.
//
// An item never changes. A new key is a new item, which the settings then name,
// so a crash between the two steps loses neither key and a reader may cache.
package keychain

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/zalando/go-keyring"

	"patchbay/app/remedy"
)

const (
	service = "Patchbay"
	version = 1

	// Deadline is how long a call waits, since a locked keychain blocks for as
	// long as its prompt is open.
	Deadline = 10 * time.Second
	// retryAfter keeps one refusal from raising a prompt for every request.
	retryAfter = 2 * time.Second
)

// ErrMissing means that the keychain works but no longer has the item.
var ErrMissing = errors.New("the stored key is not in the keychain")

// Item is the secrets of one gateway or search service.
type Item struct {
	Version int               `json:"version"`
	Origin  string            `json:"origin"` // the only place to which the secrets may be sent
	Key     string            `json:"key,omitzero"`
	Headers map[string]string `json:"headers,omitempty"`
}

// Keychain is one home's view of the keychain. It reads each item once.
type Keychain struct {
	home     string
	deadline time.Duration
	get      func(service, id string) (string, error)

	mu    sync.Mutex
	reads map[string]*call
}

// New returns the keychain for a home folder, without touching either.
func New(home string) *Keychain {
	return &Keychain{home: home, deadline: Deadline, get: keyring.Get, reads: map[string]*call{}}
}

// Add stores an item and returns its id, which starts with label.
func (k *Keychain) Add(ctx context.Context, label string, item Item) (string, error) {
	item.Version = version
	text, err := json.Marshal(item, json.Deterministic(true))
	if err != nil {
		return "", errors.New("the key is not valid text")
	}
	id := label + "." + strings.ToLower(rand.Text()[:8]) + k.ownerMark()
	write := start(k.deadline, func() (Item, error) { return item, explain(keyring.Set(service, id, string(text))) })
	if _, err := write.wait(ctx); err != nil {
		go func() { // A prompt that is answered late must not leave a key behind.
			<-write.done
			if write.err == nil {
				_ = k.Remove(context.Background(), id)
			}
		}()
		return "", err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.reads[id] = write
	return id, nil
}

// Get returns an item. Callers share one read, and one that outlives the
// deadline still counts once the user unlocks the keychain.
func (k *Keychain) Get(ctx context.Context, id string) (Item, error) {
	k.mu.Lock()
	read := k.reads[id]
	if read == nil || read.failedBefore(retryAfter) {
		read = start(k.deadline, func() (Item, error) { return k.read(id) })
		k.reads[id] = read
	}
	k.mu.Unlock()
	return read.wait(ctx)
}

func (k *Keychain) read(id string) (Item, error) {
	text, err := k.get(service, id)
	if err != nil {
		return Item{}, explain(err)
	}
	var item Item
	err = json.Unmarshal([]byte(text), &item)
	if item.Version > version {
		return Item{}, errors.New("the stored key was saved by a newer Patchbay; update Patchbay to use it")
	}
	if err != nil { // The decoder's message could quote the key.
		return Item{}, fmt.Errorf("%w, or was changed by another program", ErrMissing)
	}
	return item, nil
}

// Remove deletes an item. It leaves alone one that another home added, because
// this home may be a copy of one that still needs it.
func (k *Keychain) Remove(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	if !strings.HasSuffix(id, k.ownerMark()) {
		return errors.New("it was added from another settings folder, which may still need it")
	}
	k.mu.Lock()
	delete(k.reads, id)
	k.mu.Unlock()
	_, err := start(k.deadline, func() (Item, error) { return Item{}, explain(keyring.Delete(service, id)) }).wait(ctx)
	if errors.Is(err, ErrMissing) {
		return nil
	}
	return err
}

func (k *Keychain) ownerMark() string {
	dir, err := filepath.EvalSymlinks(k.home)
	if err != nil {
		dir = k.home
	}
	sum := sha256.Sum256([]byte(dir))
	return fmt.Sprintf("@%x", sum[:4])
}

// Probe reports whether the keychain can be read. It stores nothing.
func Probe(ctx context.Context) error {
	if _, err := New("").Get(ctx, "probe"); !errors.Is(err, ErrMissing) {
		return err
	}
	return nil
}

func unusable(err error) error { return remedy.Remedy{Action: remedy.UseKeyVariable}.For(err) }

func explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, keyring.ErrNotFound):
		return ErrMissing
	case errors.Is(err, keyring.ErrSetDataTooBig):
		return errors.New("the key is too long for this system's keychain; check what you pasted, or keep it in an environment variable")
	case runtime.GOOS != "linux" || strings.Contains(err.Error(), "failed to unlock"):
		return unusable(fmt.Errorf("the keychain is locked or refused access (%w); unlock it and try again", err))
	}
	return unusable(fmt.Errorf("no keychain is available (%w); start one such as GNOME Keyring, KWallet or KeePassXC", err))
}
