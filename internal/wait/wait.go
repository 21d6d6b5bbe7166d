// Package wait has the one pause that a context can cut short.
package wait

import (
	"context"
	"time"
)

// For returns nil after d or, if ctx ends first, the cause of that.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
