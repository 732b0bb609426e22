package e2e

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"maps"
	"slices"
)

//go:embed testdata/chat-template.jinja
var chatTemplate string

// Token types in a GGUF vocabulary.
const (
	normalToken  = 1
	controlToken = 3
	literalToken = 4
)

// twoNewlines is the token after those of the 256 bytes.
const twoNewlines = 256

// scriptedModel returns a llama model in GGUF form whose next token depends on
// the last token alone. It says the reply under the prompt's last token, which is
// a byte or twoNewlines, fragment by fragment. No fragment may occur twice.
func scriptedModel(replies map[int][]string) []byte {
	const width, endOfTurn = 32, 258
	tokens := append(byteTokens(), "ĊĊ", "<|im_start|>", "<|im_end|>")
	types := append(slices.Repeat([]int32{normalToken}, 257), controlToken, controlToken)
	var steps [][2]int
	for _, last := range slices.Sorted(maps.Keys(replies)) {
		reply := replies[last]
		for _, fragment := range reply {
			steps, last = append(steps, [2]int{last, len(tokens)}), len(tokens)
			tokens, types = append(tokens, fragment), append(types, literalToken)
		}
		steps = append(steps, [2]int{last, endOfTurn})
	}
	// Each step owns a dimension: its token lights it, and the next token reads it.
	embedding, output := make([]float32, width*len(tokens)), make([]float32, width*len(tokens))
	for dimension, step := range steps {
		embedding[step[0]*width+dimension], output[step[1]*width+dimension] = 1, 20
	}

	var file gguf
	file.set("general.architecture", "llama")
	file.set("llama.context_length", uint32(131072))
	file.set("llama.embedding_length", uint32(width))
	file.set("llama.feed_forward_length", uint32(width))
	file.set("llama.block_count", uint32(1))
	file.set("llama.attention.head_count", uint32(1))
	file.set("llama.attention.layer_norm_rms_epsilon", float32(1e-5))
	file.set("tokenizer.ggml.model", "gpt2")
	file.set("tokenizer.ggml.pre", "qwen2")
	file.set("tokenizer.ggml.tokens", tokens)
	file.set("tokenizer.ggml.token_type", types)
	file.set("tokenizer.ggml.merges", []string{"Ċ Ċ"})
	file.set("tokenizer.ggml.eos_token_id", uint32(endOfTurn))
	file.set("tokenizer.chat_template", chatTemplate)
	file.tensor("token_embd", embedding, width, uint64(len(tokens)))
	file.tensor("output", output, width, uint64(len(tokens)))
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		file.tensor(name, slices.Repeat([]float32{1}, width), width)
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		file.tensor("blk.0."+name, make([]float32, width*width), width, width)
	}
	return file.bytes()
}

// byteTokens spells each byte as GPT-2 vocabularies do.
func byteTokens() (tokens []string) {
	standIn := rune(256)
	for b := range rune(256) {
		if b <= ' ' || b >= 127 && b <= 160 || b == 173 {
			b = standIn
			standIn++
		}
		tokens = append(tokens, string(b))
	}
	return tokens
}

// gguf collects the sections of a version 3 file.
type gguf struct {
	metadata, index, data bytes.Buffer
	keys, tensors         uint64
}

func put(section *bytes.Buffer, values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			put(section, uint64(len(text)), []byte(text))
		} else if err := binary.Write(section, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
}

func (g *gguf) set(key string, value any) {
	const typeUint32, typeInt32, typeFloat32, typeString, typeArray uint32 = 4, 5, 6, 8, 9
	g.keys++
	put(&g.metadata, key)
	switch value := value.(type) {
	case uint32:
		put(&g.metadata, typeUint32, value)
	case float32:
		put(&g.metadata, typeFloat32, value)
	case string:
		put(&g.metadata, typeString, value)
	case []int32:
		put(&g.metadata, typeArray, typeInt32, uint64(len(value)), value)
	case []string:
		put(&g.metadata, typeArray, typeString, uint64(len(value)))
		for _, text := range value {
			put(&g.metadata, text)
		}
	}
}

// tensor adds float32 weights. Their size is a multiple of the file's alignment.
func (g *gguf) tensor(name string, weights []float32, shape ...uint64) {
	g.tensors++
	put(&g.index, name+".weight", uint32(len(shape)), shape, uint32(0), uint64(g.data.Len()))
	put(&g.data, weights)
}

func (g *gguf) bytes() []byte {
	const alignment = 32
	var file bytes.Buffer
	put(&file, []byte("GGUF"), uint32(3), g.tensors, g.keys, g.metadata.Bytes(), g.index.Bytes())
	put(&file, make([]byte, -file.Len()&(alignment-1)), g.data.Bytes())
	return file.Bytes()
}
