package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// A watcher follows a round: it keeps the pages up to date, and appends a line
// to standard error for each thing that happens. On a terminal, what is still
// going on is drawn below those lines instead, and redrawn in place.
type watcher struct {
	env   *Env
	pages pageFolder
	// follow is false for commands that do no round, which have no progress to show.
	follow bool
	began  time.Time
	news   chan workbench.Record
	done   chan struct{}
	// last is the newest record seen, to be read once the watcher is closed.
	last workbench.Record
	said map[string]bool
	// round is the one that was seen running.
	round run.Mark

	mu    sync.Mutex
	out   io.Writer
	drawn int // lines of the part that is redrawn
}

func (e *Env) watch(ctx context.Context, pages pageFolder, follow bool) *watcher {
	w := &watcher{
		env: e, pages: pages, follow: follow, began: time.Now(), out: e.styled(e.Err),
		news: make(chan workbench.Record, 1), done: make(chan struct{}), said: map[string]bool{},
	}
	go w.run(context.WithoutCancel(ctx))
	return w
}

// show hands over a record without waiting. One that is still unread is replaced.
func (w *watcher) show(rec workbench.Record) {
	for {
		select {
		case w.news <- rec:
			return
		default:
		}
		select {
		case <-w.news:
		default:
		}
	}
}

// close finishes with what was shown and, if use is set, with final.
func (w *watcher) close(final workbench.Record, use bool) {
	if use {
		w.show(final)
	}
	close(w.news)
	<-w.done
}

func (w *watcher) run(ctx context.Context) {
	defer close(w.done)
	frames := time.NewTicker(frameTime)
	defer frames.Stop()
	for {
		var lines []string
		columns, rows := w.env.window(w.env.Err)
		select {
		case <-frames.C:
		case rec, more := <-w.news:
			if !more {
				if len(w.said) > 0 {
					lines = []string{""}
				}
				w.draw(lines, nil)
				return
			}
			w.last = rec
			if err := w.pages.write(ctx, rec); err != nil {
				lines = w.once(lines, "pages", "The report could not be written to "+ownFolder+": "+inert(err.Error()))
			}
			// A refused command hands back the record of an old round, which is not news.
			if w.follow && rec.State == run.Running {
				w.round = rec.Mark()
			}
			if rec.Round() != nil && rec.Mark() == w.round {
				lines = append(lines, w.events(&rec.Run, columns)...)
			}
		}
		if w.follow && columns > 0 {
			w.draw(lines, w.board(columns, rows))
		} else {
			w.draw(lines, nil)
		}
	}
}

// once adds line to lines unless something was already said under key.
func (w *watcher) once(lines []string, key, line string) []string {
	if w.said[key] {
		return lines
	}
	w.said[key] = true
	return append(lines, line)
}

// events returns a line for each thing in r that has not been said.
func (w *watcher) events(r *run.Run, columns int) []string {
	rd := r.Round()
	lines := w.once(nil, "page", quiet.Render("Follow along in "+inert(w.env.relative(w.pages.page()))))
	say := func(key, mark, text string) {
		lines = w.once(lines, key, hang(quiet.Render(w.clock())+" "+mark+" ", text, columns))
	}
	dot := quiet.Render("·")
	if r.Bar != "" && len(rd.Pieces) > 0 {
		say("bar", dot, strong.Render("The bar:")+" "+inert(r.Bar))
	}
	if title, _ := report.Headline(r); columns == 0 && r.State == run.Running {
		say(title, dot, title)
	}
	for _, v := range r.Reviews(rd) {
		subject, verdict := report.Verdict(v)
		text := strong.Render(inert(subject)+":") + " " + verdict + " · " + report.Reviewer(v.Verdict)
		if v.Verdict.Status != run.Pass && v.Verdict.Gap != "" {
			text += ". " + inert(v.Verdict.Gap)
		}
		say(v.Key, tick(v.Verdict.Status), text)
	}
	for _, p := range rd.In(run.Pending) {
		if columns == 0 && p.Step != "" {
			status := report.PieceStatus(rd, p)
			say(p.ID+" "+status, dot, inert(p.Title)+": "+status)
		}
	}
	return lines
}

const frameTime = 100 * time.Millisecond

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// board returns what is going on, cut to the window so that it can be redrawn.
func (w *watcher) board(columns, rows int) []string {
	spin := typed.Render(string(spinner[int(time.Since(w.began)/frameTime)%len(spinner)]))
	r := &w.last.Run
	text := spin + " Checking that a round can run"
	if r.State != run.Running && w.said["page"] {
		return nil
	}
	if r.State == run.Running {
		rd := r.Round()
		title, _ := report.Headline(r)
		text = "\n" + spin + " " + strong.Render(title) + quiet.Render("  "+w.clock()+" · "+report.Tokens(rd))
		var pieces [][]string
		for _, p := range rd.Pieces {
			mark := pieceMark(p)
			if p.State == run.Pending && p.Step != "" {
				mark = spin
			}
			pieces = append(pieces, []string{mark + " " + pieceName(p), report.PieceStatus(rd, p)})
		}
		text = strings.TrimSuffix(text+"\n"+aligned(pieces, 0), "\n")
	}
	lines := strings.Split(text, "\n")
	lines = lines[:min(len(lines), max(1, rows-1))]
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, columns-1, "…")
	}
	return lines
}

func (w *watcher) clock() string {
	s := int(time.Since(w.began).Seconds())
	return fmt.Sprintf("%2d:%02d", s/60, s%60)
}

// draw replaces the board with lines, which stay, and a new board.
func (w *watcher) draw(lines, board []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var text strings.Builder
	if w.drawn > 0 {
		text.WriteString("\r" + ansi.CursorUp(w.drawn) + ansi.EraseScreenBelow)
	}
	for _, line := range append(lines, board...) {
		text.WriteString(line + "\n")
	}
	w.drawn = len(board)
	if text.Len() > 0 {
		fmt.Fprint(w.out, text.String())
	}
}

// A watcher is the log's handler too, so that a message such as "Installing…" does not tear the board.

func (w *watcher) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (w *watcher) WithAttrs([]slog.Attr) slog.Handler               { return w }
func (w *watcher) WithGroup(string) slog.Handler                    { return w }

func (w *watcher) Handle(_ context.Context, entry slog.Record) error {
	text := entry.Message
	entry.Attrs(func(a slog.Attr) bool {
		text += ": " + a.Value.String()
		return true
	})
	columns, _ := w.env.window(w.env.Err)
	w.draw([]string{hang("", quiet.Render(inert(text)), columns)}, nil)
	return nil
}
