#!/bin/bash
# Writes one archive for each platform to dist/, and their checksums.
set -euo pipefail

version=${1:-dev}
rm -rf dist
mkdir -p dist/files
cp -R README.md gauntlet.schema.json docs dist/files/

for platform in linux_amd64 linux_arm64 darwin_amd64 darwin_arm64; do
	echo "Building $platform"
	GOOS=${platform%_*} GOARCH=${platform#*_} CGO_ENABLED=0 \
		go build -trimpath -ldflags "-s -w -X main.version=$version" -o dist/files/gauntlet .
	tar -czf "dist/gauntlet_${version}_$platform.tar.gz" --owner=0 --group=0 -C dist/files gauntlet README.md gauntlet.schema.json docs
done

rm -rf dist/files
cd dist
sha256sum -- *.tar.gz | tee checksums.txt
