package chaos

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/puppet"
)

// A site is one installation of the App: its workers and database, a GitHub and a model.
type site struct {
	dir, binary string
	lease       time.Duration
	shared      bool // the database is PostgreSQL
	env         []string
	hub         *hub.Hub
	// diary is one account of what the workers, GitHub and the trial did, for whoever studies a failure.
	diary *log.Logger

	mu       sync.Mutex
	pulls    map[string]*hub.Pull
	workers  []*worker
	machines int
	calls    []call
	counted  Tally
	// watch is told of each request to GitHub or the model, before it is served.
	watch func(event string)
}

// onSite gives play a new site. If play fails, the site's folder is kept.
func (l *Lab) onSite(shared bool, play func(*site) error) (err error) {
	s := &site{binary: l.binary, lease: l.lease, shared: shared, pulls: map[string]*hub.Pull{}, counted: Tally{}}
	var database string
	if shared {
		if database, err = l.postgres.NewDatabase(); err != nil {
			return err
		}
	}
	if s.dir, err = os.MkdirTemp("", "gauntlet-chaos-"); err != nil {
		return err
	}
	diary, err := os.Create(filepath.Join(s.dir, "diary.log"))
	if err != nil {
		return err
	}
	s.diary = log.New(diary, "", log.Ltime|log.Lmicroseconds)
	s.hub = hub.Start(filepath.Join(s.dir, "hub"))
	s.hub.Watch(func(request string) { s.see(eventOf(request), request) })
	model, balancer := puppet.New(s.serveAgent), httptest.NewServer(http.HandlerFunc(s.balance))
	s.hub.SetWebhook(balancer.URL + "/webhook")

	s.env = append(s.hub.AppEnv(s.dir),
		"PATH="+os.Getenv("PATH"), "ANTHROPIC_API_KEY="+puppet.Key, "ANTHROPIC_BASE_URL="+model.URL,
		"GAUNTLET_LISTEN=127.0.0.1:0", "GAUNTLET_DATABASE_URL="+database,
		// As by default, a dead worker is doubted while its lock still stands.
		"GAUNTLET_LOCK_LEASE="+l.lease.String(), "GAUNTLET_WATCHDOG="+(l.lease/2).String(), "GAUNTLET_RECOVER_EVERY=2s",
	)
	// Sandboxes run as another user, who must be able to reach their folders.
	if err = os.Chmod(s.dir, 0o755); err == nil {
		err = play(s)
	}

	for _, w := range s.find(running, frozen) {
		w.kill()
	}
	balancer.Close()
	model.Close()
	s.hub.Close()
	for _, v := range s.hub.TakeViolations() {
		err = errors.Join(err, fmt.Errorf("GitHub would not accept this: %s", v))
	}
	if err = errors.Join(err, diary.Close()); err != nil && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("%w\nWhat happened is in %s", err, diary.Name())
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}

func (s *site) see(event, what string) {
	s.diary.Print(what)
	s.mu.Lock()
	watch := s.watch
	s.mu.Unlock()
	if watch != nil {
		watch(event)
	}
}

func (s *site) setWatch(watch func(event string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watch = watch
}

// balance hands a delivery to any worker that is up, as a load balancer would.
func (s *site) balance(w http.ResponseWriter, r *http.Request) {
	up := slices.DeleteFunc(s.find(running), func(w *worker) bool { return w.address() == "" })
	if len(up) == 0 {
		http.Error(w, "no worker is up", http.StatusServiceUnavailable)
		return
	}
	to := up[rand.IntN(len(up))]
	s.diary.Printf("delivering %s to %s", r.Header.Get("X-GitHub-Event"), to.name)
	(&httputil.ReverseProxy{ErrorLog: s.diary, Rewrite: func(p *httputil.ProxyRequest) {
		p.Out.URL.Scheme, p.Out.URL.Host, p.Out.Close = "http", to.address(), true
	}}).ServeHTTP(w, r)
}

// find returns the workers that are in one of states.
func (s *site) find(states ...state) []*worker {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.workers), func(w *worker) bool { return !slices.Contains(states, w.state()) })
}

// settle waits until nothing is left to happen: each event has been delivered, and no worker has a job.
func (s *site) settle(ctx context.Context) error {
	quietSince := time.Now()
	// Workers measure their queue twelve times in a lease, so a quiet reading may be that old.
	return await(ctx, "every delivery and job to be done", 250*time.Millisecond, func() bool {
		workers := s.find(running)
		if !s.delivered() || len(workers) == 0 || slices.ContainsFunc(workers, (*worker).busy) {
			quietSince = time.Now()
		}
		return time.Since(quietSince) > s.lease/8
	})
}

// delivered reports whether each label and comment of the writer's has arrived.
func (s *site) delivered() bool {
	s.hub.Settle()
	arrived := 0
	seen := map[string]bool{}
	for _, d := range s.hub.Deliveries() {
		if d.Status == http.StatusAccepted && !seen[d.GUID] {
			seen[d.GUID] = true
			arrived++
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return arrived >= rounds*len(s.pulls)
}

func (s *site) count(heading string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counted[heading]++
}

func (s *site) tally() Tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	tally := maps.Clone(s.counted)
	for fault := range faultRates {
		tally["GitHub: "+string(fault)] = s.hub.Struck(fault)
	}
	return tally
}
