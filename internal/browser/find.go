package browser

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// usual lists browsers by name or place. The headless shell leads because it is the fastest.
var usual = []string{
	"chromium-headless-shell", "chrome-headless-shell", "google-chrome-stable", "google-chrome", "chromium", "chromium-browser",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
}

// Find returns the real binary of the browser that override names or, if it is
// empty, of the best one installed. Launcher scripts are seen through, because
// they need files that a sandbox does not have.
func Find(override string) (string, error) {
	if override != "" {
		path, err := binary(override)
		if err != nil {
			return "", fmt.Errorf("finding the browser %q: %w; name the binary of Chromium or Google Chrome", override, err)
		}
		return path, nil
	}
	for _, name := range usual {
		if path, err := binary(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no browser found: install Google Chrome or Chromium (on Debian: apt-get install chromium-headless-shell)")
}

func binary(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return "", err
	}
	dir, base := filepath.Split(path)
	// Google's launcher sits beside its binary; distributions keep theirs under lib.
	for _, candidate := range []string{
		path, filepath.Join(dir, "chrome"),
		filepath.Join(dir, "../lib/chromium", base), filepath.Join(dir, "../lib64/chromium-browser", base),
	} {
		// A snap's command is a link to the snap tool, which cannot pass our pipes on.
		if compiled(candidate) && base != "snap" {
			return filepath.Abs(candidate)
		}
	}
	return "", fmt.Errorf("%s is only a launcher", path)
}

func compiled(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	var magic [2]byte
	_, err = io.ReadFull(f, magic[:])
	return err == nil && string(magic[:]) != "#!"
}
