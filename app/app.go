// Package app is the GitHub App's door to Gauntlet.
//
// A delivery is verified, turned into a request, stored, and only then answered.
// Workers take requests from the database: the quick ones at once, and those that
// may build or call a model from a line in which repositories take turns.
//
// The database is only an inbox. A run lives in git, and a request may be
// repeated, so recovering from anything means asking again.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/spf13/cobra"
	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"

	"gauntlet/internal/cli"
	"gauntlet/internal/event"
)

// Command returns `gauntlet serve`.
func Command(env *cli.Env) *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the GitHub App",
		Long: `Run the GitHub App. With no settings it prints a link to a page that creates one.

For an App that you already have, set GAUNTLET_APP_ID, GAUNTLET_PRIVATE_KEY_FILE and
GAUNTLET_WEBHOOK_SECRET. docs/app.md lists every setting.`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return serve(c.Context(), env.Environ, env.Out, env.Err) },
	}
}

// A server is one worker, and the HTTP routes in front of it.
type server struct {
	settings
	log     *slog.Logger
	metrics *metrics
	db      *database
	queue   *queue
	// account is nil, and ready is open, until the server knows which App it is.
	account atomic.Pointer[account]
	ready   chan struct{}
}

// maxConnections bounds the memory that idle and slow senders can hold.
const maxConnections = 1024

// serve runs the App until ctx ends, and then hands over the work in flight.
func serve(ctx context.Context, environ []string, console, logs io.Writer) error {
	set, err := readSettings(environ)
	if err != nil {
		return err
	}
	known, err := set.account()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(set.DataDir, 0o700); err != nil {
		return fmt.Errorf("making the data folder (set GAUNTLET_DATA_DIR to one you can write to): %w", err)
	}
	seat, err := takeSeat(set.DataDir)
	if err != nil {
		return err
	}
	defer seat.Close()
	s := &server{settings: set, log: newLog(logs, set), metrics: newMetrics(), ready: make(chan struct{})}
	if s.db, err = openDatabase(ctx, set, s.log); err != nil {
		return unlessEnded(ctx, err)
	}
	defer s.db.Close()
	if s.queue, err = newQueue(s.db, set, seat.worker, s.handler, s.log, s.metrics); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", set.Listen)
	if err != nil {
		return fmt.Errorf("listening (set GAUNTLET_LISTEN to a free address): %w", err)
	}
	s.log.Info("listening", "address", listener.Addr().String(), "worker", seat.worker, "github", set.Host.Web)
	if set.keyless() {
		s.log.Warn("neither ANTHROPIC_API_KEY nor OPENAI_API_KEY is set, so rounds that need a model will be refused")
	}

	setup := newSetup(s)
	if known != nil {
		s.become(known)
	} else {
		fmt.Fprintf(console, "No GitHub App is set up yet. To create one, open this link, which works until that is done:\n\n  %s\n\n", setup.link(listener.Addr()))
	}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.listen(ctx, netutil.LimitListener(listener, maxConnections), s.routes(setup)) })
	group.Go(func() error { s.sweep(ctx); return nil })
	group.Go(func() error {
		select {
		case <-ctx.Done():
			return nil
		case <-s.ready:
			group.Go(func() error { s.recoverDeliveries(ctx); return nil })
			return s.queue.run(ctx)
		}
	})
	defer s.log.Info("stopped")
	return group.Wait()
}

// unlessEnded drops the error of a start-up that was told to end.
func unlessEnded(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	return nil
}

// become opens the webhook and sets the workers going. It is called once.
func (s *server) become(a *account) {
	s.account.Store(a)
	close(s.ready)
}

func (s *server) handler(ctx context.Context, req event.Request, log *slog.Logger) (handler, error) {
	repo, err := s.account.Load().Repo(ctx, req.Installation, req.Repo)
	if err != nil {
		return nil, err
	}
	return &event.Handler{Repo: repo, Operator: s.Operator, Day: day{s.db}, Log: log, Webhooks: true, Hide: s.secretDirs()}, nil
}

func (s *server) routes(setup *setup) http.Handler {
	gin.SetMode(gin.ReleaseMode)
	r := gin.New()
	r.HandleMethodNotAllowed = true
	r.POST("/webhook", newWebhook(s).receive)
	r.GET("/healthz", s.health)
	r.GET("/metrics", gin.WrapH(s.metrics.handler))
	setup.mount(r)
	return r
}

// health asks only the database: the App is of use while GitHub is away.
func (s *server) health(c *gin.Context) {
	ctx, cancel := context.WithTimeout(c.Request.Context(), 3*time.Second)
	defer cancel()
	if _, err := s.db.ExecContext(ctx, "SELECT 1"); err != nil {
		s.log.Error("checking the database", "error", err)
		c.String(http.StatusServiceUnavailable, "the database does not answer\n")
		return
	}
	c.String(http.StatusOK, "ok\n")
}

func (s *server) listen(ctx context.Context, listener net.Listener, routes http.Handler) error {
	web := &http.Server{
		Handler: routes, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
		MaxHeaderBytes: 16 << 10, ReadHeaderTimeout: 5 * time.Second, ReadTimeout: deliveryTimeout, WriteTimeout: time.Minute,
		IdleTimeout: 30 * time.Second,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// A delivery that is cut off here counts as missed, and is asked for again.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err := web.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return web.Close()
}
