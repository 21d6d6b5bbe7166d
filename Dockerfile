# The App, with the tools that a round needs. docs/app.md has the options that bubblewrap needs in a container.
FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /gauntlet .

FROM node:24-trixie-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      bubblewrap ca-certificates chromium curl fonts-liberation fonts-noto-color-emoji git git-lfs tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home gauntlet \
 && install --directory --owner gauntlet --group gauntlet --mode 700 /data
COPY --from=build /gauntlet /usr/local/bin/gauntlet

USER 10001
ENV GAUNTLET_DATA_DIR=/data GAUNTLET_LISTEN=:8080
WORKDIR /home/gauntlet
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
  CMD curl --fail --silent --noproxy '*' "http://localhost:${GAUNTLET_LISTEN##*:}/healthz" || exit 1
# tini reaps the processes that sandboxes and git leave to process 1.
ENTRYPOINT ["tini", "--", "gauntlet"]
CMD ["serve"]
