// Package sse reads a gateway's reply as a series of JSON messages.
package sse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"

	"patchbay/proxy/internal/rawjson"
)

// MaxMessage is the longest event, or whole JSON reply, in bytes.
const MaxMessage = 64 << 20

// ErrTooLong reports a message past MaxMessage.
var ErrTooLong = errors.New("an event is longer than 64 MiB")

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 32<<10) }}

// Each calls handle with the data of each event, on one line, until handle
// reports that the answer is over. Relays mislabel their bodies, so it goes by
// the first byte: what is not an event stream is one whole message. The data is
// valid only during the call.
func Each(body io.Reader, handle func(data []byte) (over bool, err error)) error {
	reader := readers.Get().(*bufio.Reader)
	reader.Reset(body)
	defer func() {
		reader.Reset(nil)
		readers.Put(reader)
	}()
	first, err := firstRune(reader)
	if err != nil {
		return ignoreEOF(err)
	}
	if first == '{' || first == '[' || first == '<' {
		return whole(reader, handle)
	}
	return events(reader, handle)
}

func firstRune(reader *bufio.Reader) (rune, error) {
	for {
		r, _, err := reader.ReadRune()
		if err != nil {
			return 0, err
		}
		if r != '\ufeff' && r > ' ' {
			return r, reader.UnreadRune()
		}
	}
}

func whole(reader io.Reader, handle func([]byte) (bool, error)) error {
	data, err := io.ReadAll(io.LimitReader(reader, MaxMessage+1))
	if err != nil {
		return err
	}
	if len(data) > MaxMessage {
		return ErrTooLong
	}
	_, err = handle(rawjson.Value(data).OneLine())
	return err
}

func events(reader *bufio.Reader, handle func([]byte) (bool, error)) error {
	var data, long []byte
	for {
		line, readErr := readLine(reader, &long)
		if ignoreEOF(readErr) != nil {
			return readErr
		}
		more, isData := bytes.CutPrefix(line, []byte("data:"))
		// Some relays leave out the empty line between events.
		if len(data) > 0 && (len(line) == 0 || isData && endsMessage(data)) {
			if over, err := handle(data); over || err != nil {
				return err
			}
			data = data[:0]
		}
		if data = appendData(data, more, isData); len(data) > MaxMessage {
			return ErrTooLong
		}
		if readErr != nil {
			break
		}
	}
	if len(data) == 0 {
		return nil
	}
	_, err := handle(data)
	return err
}

func endsMessage(data []byte) bool { return data[len(data)-1] == '}' && rawjson.Value(data).Valid() }

func appendData(data, more []byte, isData bool) []byte {
	if !isData {
		return data
	}
	return append(data, bytes.TrimSpace(more)...)
}

// readLine returns the next line, using long only if it outgrows the reader's buffer.
func readLine(reader *bufio.Reader, long *[]byte) ([]byte, error) {
	line, err := reader.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		*long = append((*long)[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			if len(*long) > MaxMessage {
				return nil, ErrTooLong
			}
			line, err = reader.ReadSlice('\n')
			*long = append(*long, line...)
		}
		line = *long
	}
	return bytes.TrimRight(line, "\r\n"), err
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
