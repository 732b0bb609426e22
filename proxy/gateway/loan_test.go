package gateway

import (
	"io"
	"net/http"
	"testing"
)

func TestLentBodyCanBeSentAgainUntilTheLoanEnds(t *testing.T) {
	var loan Loan
	var request http.Request
	loan.lend(&request, [][]byte{nil, []byte("one "), {}, []byte("two")})
	again, _ := request.GetBody()
	late, _ := request.GetBody()
	for _, body := range []io.Reader{request.Body, again} {
		if got, err := io.ReadAll(body); string(got) != "one two" || err != nil || request.ContentLength != 7 {
			t.Errorf("read %q of %d bytes, %v", got, request.ContentLength, err)
		}
	}
	loan.End()
	if got, err := io.ReadAll(late); len(got) > 0 || err == nil {
		t.Errorf("after the end: %q, %v", got, err)
	}
	if _, err := io.ReadAll(again); err != nil {
		t.Errorf("a body that was sent whole: %v", err)
	}
}
