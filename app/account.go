package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gauntlet/internal/github"
)

// An account is the GitHub App that this server is.
type account struct {
	*github.App
	secret []byte
}

func newAccount(host github.Host, c github.Credentials) (*account, error) {
	// Anyone can sign with an empty secret.
	if c.WebhookSecret == "" {
		return nil, errors.New("the App has no webhook secret")
	}
	app, err := github.NewApp(host, c.ID, []byte(c.Key))
	if err != nil {
		return nil, err
	}
	return &account{app, []byte(c.WebhookSecret)}, nil
}

// account returns the App that the environment names, or else the one that set-up saved, or else nil.
func (s settings) account() (*account, error) {
	var missing []string
	for _, v := range []struct {
		name string
		set  bool
	}{{"GAUNTLET_APP_ID", s.AppID != 0}, {"GAUNTLET_PRIVATE_KEY_FILE", s.KeyFile != ""}, {"GAUNTLET_WEBHOOK_SECRET", s.WebhookSecret != ""}} {
		if !v.set {
			missing = append(missing, v.name)
		}
	}
	switch len(missing) {
	case 3:
		return s.savedAccount()
	case 1, 2:
		return nil, fmt.Errorf("%s must be set too. To create an App instead, start with no id, key or secret", strings.Join(missing, " and "))
	}
	key, err := os.ReadFile(s.KeyFile)
	if bad, ok := errors.AsType[*fs.PathError](err); ok {
		// The path is left out, because people paste the key itself here.
		return nil, fmt.Errorf("GAUNTLET_PRIVATE_KEY_FILE must be the path of the App's .pem file: %w", bad.Err)
	}
	return newAccount(s.Host, github.Credentials{Identity: github.Identity{ID: s.AppID}, Key: string(key), WebhookSecret: s.WebhookSecret})
}

func (s settings) accountFile() string { return filepath.Join(s.DataDir, "app.json") }

func (s settings) savedAccount() (a *account, err error) {
	data, err := os.ReadFile(s.accountFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var saved github.Credentials
	if err == nil {
		err = json.Unmarshal(data, &saved)
	}
	if err == nil {
		a, err = newAccount(s.Host, saved)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s (delete it to set up a new App): %w", s.accountFile(), err)
	}
	return a, nil
}

// saveAccount writes all of c or nothing, to a file that only this user can read.
func (s settings) saveAccount(c github.Credentials) error {
	file, err := os.CreateTemp(s.DataDir, "app-*.json")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(c), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), s.accountFile())
}

// secretDirs are where the App's key may be, for sandboxes to hide should they lie inside a toolchain.
func (s settings) secretDirs() []string {
	if s.KeyFile == "" {
		return []string{s.DataDir}
	}
	return []string{s.DataDir, filepath.Dir(s.KeyFile)}
}
