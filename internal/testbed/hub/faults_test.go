package hub

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"
)

func TestRequestFaults(t *testing.T) {
	c := setUp(t)
	const post = "POST ~/issues/1/comments"
	for fault, status := range map[Fault]int{Outage: 503, Limit403: 403, Limit429: 429, BareLimit403: 403, BareLimit429: 429, QuotaSpent: 403} {
		c.hub.Inject(fault, "POST .*/comments")
		c.want(200, "GET ~/issues/1/comments", nil)
		c.equal(c.want(status, post, obj{"body": "lost"}).header.Get("Retry-After") != "", fault == Limit403 || fault == Limit429)
	}
	c.hub.Before("POST", func() { c.pull.Comment(Writer, "first") })
	c.hub.Inject(BadGateway, "comments")
	c.want(502, post, obj{"body": "kept"})
	c.equal(each(c.pull.Comments(), func(m Comment) string { return m.Body }), []string{"first", "kept"})
	c.equal(len(c.hub.Calls("^POST")), 7)
	c.hub.Inject(ExpiredToken, "")
	c.want(401, "GET ~", nil)
	c.want(401, "GET ~", nil)
}

func TestChaosRepeatsWithItsSeed(t *testing.T) {
	c := setUp(t)
	play := func(seed uint64) []bool {
		c.hub.Chaos(seed, map[Fault]float64{Outage: 0.5})
		return each(make([]int, 40), func(int) bool { return c.hub.faults.strikes(Outage, "") })
	}
	c.equal(play(1), play(1))
	c.equal(slices.Equal(play(1), play(2)), false)
}

func TestDeliveries(t *testing.T) {
	c := setUp(t)
	arrived := make(chan string, 20)
	app := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		e := Event{Payload: must(io.ReadAll(r.Body))}
		c.equal(r.Header.Get("X-Hub-Signature-256"), e.Signature())
		arrived <- answer{text: string(e.Payload)}.get("action")
	}))
	defer app.Close()
	expect := func(want ...string) {
		t.Helper()
		c.hub.Settle()
		c.equal(each(make([]int, len(arrived)), func(int) string { return <-arrived }), want)
	}
	c.hub.SetWebhook(app.URL)

	c.hub.Inject(Reorder, "pull_request opened")
	c.hub.Inject(Repeat, "pull_request opened")
	c.repo.OpenPull(Proposal{Branch: "two", Files: Files{"two": "2"}, Labels: []string{"gauntlet"}})
	expect("labeled", "opened", "opened")

	c.hub.Inject(Drop, "issue_comment")
	c.want(201, "POST ~/issues/1/comments", obj{"body": "our own"})
	expect()
	asApp := c.asApp(AppID, time.Minute)
	log := asApp.want(200, "GET /app/hook/deliveries?per_page=1", nil)
	c.equal(log.get("0.status_code"), 0)
	c.contains(log.header.Get("Link"), "cursor=")
	asApp.want(202, "POST /app/hook/deliveries/"+log.get("0.id")+"/attempts", nil)
	expect("created")
	c.equal(asApp.want(200, "GET /app/hook/deliveries", nil).get("0.guid"), log.get("0.guid"))
}
