package app

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/semaphore"

	"gauntlet/internal/event"
)

const (
	// GitHub sends nothing larger than maxBody, and waits no longer than deliveryTimeout.
	maxBody         = 25 << 20
	deliveryTimeout = 10 * time.Second
	// usualBody holds nearly every delivery.
	usualBody = 128 << 10
)

// A webhook receives deliveries. A body must be read before it can be trusted, so the
// bytes being read are rationed, and large bodies cannot use up the share of usual ones.
type webhook struct {
	*server
	usual, large *semaphore.Weighted
	buffers      sync.Pool
}

func newWebhook(s *server) *webhook {
	return &webhook{
		server: s, usual: semaphore.NewWeighted(16 << 20), large: semaphore.NewWeighted(maxBody),
		buffers: sync.Pool{New: func() any { return new(bytes.Buffer) }},
	}
}

func (w *webhook) receive(c *gin.Context) {
	status, answer := w.take(c.Writer, c.Request)
	w.metrics.deliveries.WithLabelValues(strconv.Itoa(status)).Inc()
	if status >= http.StatusBadRequest {
		w.log.Warn("refused a delivery", "status", status, "why", answer, "from", c.RemoteIP())
		c.Header("Connection", "close") // The rest of the body is not worth reading.
	}
	c.String(status, "%s\n", answer)
}

// take returns the answer to a delivery, which its owner can read in the App's settings on GitHub.
func (w *webhook) take(out http.ResponseWriter, r *http.Request) (status int, answer string) {
	const tooLarge = "The delivery is larger than 25 MB."
	account := w.account.Load()
	digest, signed := strings.CutPrefix(r.Header.Get("X-Hub-Signature-256"), "sha256=")
	signature, err := hex.DecodeString(digest)
	name := r.Header.Get("X-GitHub-Event")
	switch {
	case account == nil:
		return http.StatusServiceUnavailable, "Gauntlet is not set up yet."
	case r.ContentLength > maxBody:
		return http.StatusRequestEntityTooLarge, tooLarge
	case !signed || err != nil || len(signature) != sha256.Size:
		return http.StatusUnauthorized, "The delivery has no SHA-256 signature. Give the App a webhook secret."
	case name == "":
		return http.StatusBadRequest, "The delivery has no X-GitHub-Event header."
	}

	ctx, cancel := context.WithTimeout(r.Context(), deliveryTimeout)
	defer cancel()
	body, done, err := w.read(ctx, out, r)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return http.StatusRequestEntityTooLarge, tooLarge
	} else if err != nil {
		return http.StatusRequestTimeout, "The delivery could not be read in time."
	}
	defer done()
	mac := hmac.New(sha256.New, account.secret)
	mac.Write(body)
	if !hmac.Equal(mac.Sum(nil), signature) {
		return http.StatusUnauthorized, "The signature does not match. The App's webhook secret and this server's must be the same."
	}

	req, asks, err := event.Parse(name, body)
	switch {
	case err != nil:
		return http.StatusBadRequest, "The delivery is malformed: " + err.Error() + "."
	case !asks:
		return http.StatusOK, "Nothing to do."
	}
	if err := w.queue.inbox.store(ctx, newArrival(req, r.Header.Get("X-GitHub-Delivery"))); err != nil {
		about(w.log, req).Error("storing a request", "error", err)
		return http.StatusServiceUnavailable, "The delivery could not be stored. Gauntlet will ask for it again."
	}
	return http.StatusAccepted, "Stored."
}

// read returns the body, which is the caller's until it calls done.
func (w *webhook) read(ctx context.Context, out http.ResponseWriter, r *http.Request) (body []byte, done func(), err error) {
	size, share := r.ContentLength, w.usual
	if size < 0 {
		size = maxBody
	}
	if size > usualBody {
		share = w.large
	}
	if err := share.Acquire(ctx, size); err != nil {
		return nil, nil, err
	}
	buffer := w.buffers.Get().(*bytes.Buffer)
	done = func() {
		if buffer.Cap() <= 2*usualBody {
			buffer.Reset()
			w.buffers.Put(buffer)
		}
		share.Release(size)
	}
	buffer.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
	if _, err := buffer.ReadFrom(http.MaxBytesReader(out, r.Body, maxBody)); err != nil {
		done()
		return nil, nil, err
	}
	return buffer.Bytes(), done, nil
}
