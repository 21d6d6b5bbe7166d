package hub

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// An Event is what GitHub tells an App, or writes to a workflow's event file.
// An action that changed nothing gives the zero Event.
type Event struct {
	Name, Action string
	GUID         string
	Payload      []byte
	CommentID    int64 // set by the actions that post or change a comment

	repo *Repo
}

// A Delivery is one attempt to deliver an event. Status is zero if nobody answered.
type Delivery struct {
	Event
	ID         int64
	Status     int
	Redelivery bool
	At         time.Time
}

type webhooks struct {
	url        string
	subscribed []string // nil means every event
	events     []Event
	queue      []Delivery
	log        []Delivery
	idle       chan struct{} // closed when the courier stops; nil while there is none
}

// SetWebhook has later events delivered to url, in order and in the background.
// Until then, or with "", events are only recorded.
func (h *Hub) SetWebhook(url string) {
	defer h.lock()()
	h.hooks.url = url
}

// Events lists everything that has happened, delivered or not.
func (h *Hub) Events() []Event {
	defer h.lock()()
	return slices.Clone(h.hooks.events)
}

// Deliveries lists the finished attempts, oldest first.
func (h *Hub) Deliveries() []Delivery {
	defer h.lock()()
	return slices.Clone(h.hooks.log)
}

// Redeliver sends e again, under the same GUID.
func (h *Hub) Redeliver(e Event) {
	defer h.lock()()
	h.enqueue(Delivery{Event: e, Redelivery: true})
}

// Settle waits until every queued delivery has been attempted.
func (h *Hub) Settle() {
	h.mu.Lock()
	idle := h.hooks.idle
	h.mu.Unlock()
	if idle != nil {
		<-idle
	}
}

func (r *Repo) emit(name, action, sender string, payload obj) Event {
	h := r.hub
	payload.with(obj{
		"action": action, "sender": h.userJSON(sender), "repository": r.json(),
		"installation": obj{"id": InstallationID, "node_id": nodeID("MDIz", InstallationID)},
	})
	e := Event{Name: name, Action: action, GUID: rand.Text(), Payload: must(json.Marshal(payload)), repo: r}
	h.hooks.events = append(h.hooks.events, e)
	if h.hooks.subscribed == nil || slices.Contains(h.hooks.subscribed, name) {
		h.enqueue(Delivery{Event: e})
	}
	return e
}

func (h *Hub) enqueue(d Delivery) {
	if h.hooks.url == "" {
		return
	}
	h.hooks.queue = append(h.hooks.queue, d)
	if h.hooks.idle == nil {
		h.hooks.idle = make(chan struct{})
		go h.courier()
	}
}

// courier delivers until the queue is empty. It holds the lock except while it waits.
func (h *Hub) courier() {
	defer h.lock()()
	hooks := &h.hooks
	for len(hooks.queue) > 0 {
		d := hooks.queue[0]
		strikes := func(f Fault) bool { return h.faults.strikes(f, d.Name+" "+d.Action) }
		reorder := strikes(Reorder)
		if strikes(Delay) || reorder && len(hooks.queue) == 1 {
			h.unlocked(h.pause)
		}
		hooks.queue = hooks.queue[1:]
		if reorder && len(hooks.queue) > 0 {
			h.attempt(hooks.queue[0], false)
			hooks.queue = hooks.queue[1:]
		}
		h.attempt(d, strikes(Drop))
		if strikes(Repeat) {
			h.attempt(d, false)
		}
	}
	close(hooks.idle)
	hooks.idle = nil
}

func (h *Hub) unlocked(f func()) {
	h.mu.Unlock()
	defer h.mu.Lock()
	f()
}

func (h *Hub) pause() {
	select {
	case <-time.After(time.Second):
	case <-h.done:
	}
}

func (h *Hub) attempt(d Delivery, drop bool) {
	if url := h.hooks.url; !drop {
		h.unlocked(func() { d.Status = h.post(url, d.Event) })
	}
	d.ID, d.At = h.newID(), now()
	h.hooks.log = append(h.hooks.log, d)
}

// Signature is the X-Hub-Signature-256 header that goes with e.
func (e Event) Signature() string {
	mac := hmac.New(sha256.New, []byte(WebhookSecret))
	mac.Write(e.Payload)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}

var courierClient = &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

func (h *Hub) post(url string, e Event) (status int) {
	select {
	case <-h.done:
		return 0
	default:
	}
	req, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(e.Payload))
	if err != nil {
		return 0
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-GitHub-Event", e.Name)
	req.Header.Set("X-GitHub-Delivery", e.GUID)
	req.Header.Set("X-Hub-Signature-256", e.Signature())
	resp, err := courierClient.Do(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}

func (d Delivery) json() obj {
	status := "failed to connect to host"
	if d.Status != 0 {
		status = http.StatusText(d.Status)
	}
	return obj{
		"id": d.ID, "guid": d.GUID, "event": d.Name, "action": d.Action, "delivered_at": d.At, "redelivery": d.Redelivery,
		"status": status, "status_code": d.Status, "duration": 0.01, "installation_id": InstallationID, "repository_id": d.repo.id,
	}
}

// listDeliveries lists newest first. Its "failure" filter misses deliveries nobody answered.
func listDeliveries(c *call) reply {
	cursor, err := strconv.ParseInt(c.query("cursor"), 10, 64)
	list := slices.DeleteFunc(slices.Clone(c.hub.hooks.log), func(d Delivery) bool {
		return err == nil && d.ID > cursor || c.query("status") == "failure" && d.Status < 400
	})
	slices.Reverse(list)
	if size := c.pageSize(); len(list) > size {
		c.header.Set("Link", c.link("next", "cursor", list[size].ID))
		list = list[:size]
	}
	return ok(each(list, Delivery.json))
}

func (c *call) withDelivery(use func(Delivery) reply) reply {
	for _, d := range c.hub.hooks.log {
		if d.ID == c.id("delivery_id") {
			return use(d)
		}
	}
	return notFound()
}

func getDelivery(c *call) reply {
	return c.withDelivery(func(d Delivery) reply {
		return ok(d.json().with(obj{"request": obj{"headers": obj{}, "payload": json.RawMessage(d.Payload)}}))
	})
}

func redeliver(c *call) reply {
	return c.withDelivery(func(d Delivery) reply {
		c.hub.enqueue(Delivery{Event: d.Event, Redelivery: true})
		return reply{http.StatusAccepted, obj{}}
	})
}
