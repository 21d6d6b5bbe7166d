package browser

import (
	"gauntlet/internal/config"
	"gauntlet/internal/run"
)

// Views lists the views that [Browser.Measure] reports for web, in its order.
func Views(web config.Web) (views []run.View) {
	for _, v := range plan(web) {
		views = append(views, v.View)
	}
	return views
}
