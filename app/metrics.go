package app

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics name no repository or person, because /metrics is as public as /webhook.
type metrics struct {
	handler                http.Handler
	deliveries, requests   *prometheus.CounterVec
	seconds                *prometheus.HistogramVec
	jobs                   *prometheus.GaugeVec
	tokens                 prometheus.Gauge
	redeliveries, released prometheus.Counter
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	return &metrics{
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}),
		deliveries: add.NewCounterVec(prometheus.CounterOpts{
			Name: "gauntlet_deliveries_total", Help: "Webhook deliveries, by the status of the answer."}, []string{"code"}),
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "gauntlet_requests_total", Help: "Requests that ended, by verb and by the state they left the run in."}, []string{"verb", "state"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "gauntlet_request_seconds", Help: "Time taken to carry out a request.", Buckets: prometheus.ExponentialBuckets(0.25, 4, 8)}, []string{"verb"}),
		jobs: add.NewGaugeVec(prometheus.GaugeOpts{
			Name: "gauntlet_jobs", Help: "Unfinished jobs of all workers, waiting or running."}, []string{"queue", "state"}),
		tokens: add.NewGauge(prometheus.GaugeOpts{
			Name: "gauntlet_tokens_today", Help: "Tokens that all workers have spent since midnight UTC."}),
		redeliveries: add.NewCounter(prometheus.CounterOpts{
			Name: "gauntlet_redeliveries_total", Help: "Missed deliveries that were asked for again."}),
		released: add.NewCounter(prometheus.CounterOpts{
			Name: "gauntlet_jobs_recovered_total", Help: "Jobs taken over from a worker that died."}),
	}
}
