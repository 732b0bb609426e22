package conv

const (
	// BytesPerToken is about right for English, code and Chinese alike.
	BytesPerToken = 4
	// tokensPerMedium is about what a screenshot costs, however many bytes it has.
	tokensPerMedium = 1500
	// tokensPerItem pays for the role and the framing.
	tokensPerItem = 4
)

// Tokens estimates the length of the request's prompt.
func (r *Request) Tokens() int {
	tokens := len(r.Instructions) / BytesPerToken
	for i := range r.Tools {
		tokens += len(r.Tools[i].Raw) / BytesPerToken
	}
	for i := range r.Items {
		tokens += r.Items[i].Tokens()
	}
	return tokens
}

// Tokens estimates the item's share of a prompt.
func (item *Item) Tokens() int {
	size, tokens := len(item.Call.Name)+len(item.Call.Arguments), tokensPerItem
	for _, part := range item.Parts {
		if part.IsMedia() {
			tokens += tokensPerMedium
		} else {
			size += len(part.Text)
		}
	}
	return tokens + size/BytesPerToken
}
