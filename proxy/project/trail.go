package project

// Trail is what must be known of a thread even after a restart. It holds no conversation.
type Trail struct {
	// Places are the folders that the thread has worked in, the latest last.
	Places []Place `json:"places,omitzero"`
	// Remembers are the confined folders from which Codex's memory had been made when the thread was given it.
	Remembers []Place `json:"remembers,omitzero"`
	// Serving is the slug of the model that last answered.
	Serving string `json:"serving,omitzero"`
	// Day is the local date of the latest request, as 2006-01-02.
	Day string `json:"day,omitzero"`
	// Confined is set if a confining rule held then. Such trails are kept the longest.
	Confined bool `json:"confined,omitzero"`
}

// Trails keeps trails by thread id. It must be safe for concurrent use.
type Trails interface {
	// Load returns the zero Trail for an unknown thread, and an error if it cannot tell.
	Load(thread string) (Trail, error)
	// Save has stored the trail when it returns, so that a crash right after it loses nothing.
	Save(thread string, trail Trail)
}

// Disk is what the proxy needs of the user's machine in order to place a thread. Any field may be nil.
type Disk struct {
	// Locate returns a folder under all its names.
	Locate func(folder string) Place
	// MemorySources returns the folders of the threads from which Codex has made its memory.
	MemorySources func() []Place
	// AddMemorySource adds a folder whose thread has written a note into that memory.
	AddMemorySource func(Place)
	Trails          Trails
}
