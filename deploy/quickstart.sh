#!/usr/bin/env bash
# Installs what is missing, builds qord, starts the daemon, and estimates an example with it.
#
# Usage: deploy/quickstart.sh [FLAG...]     The flags go to `qord serve`.
#        QORD_BUILD names the build folder (default: build).
set -euo pipefail
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/common.sh"

build=$(realpath -m "${QORD_BUILD:-$root/build}")
example=$(realpath --relative-base=. "$root/examples/jet_tagger.json")
install_missing build
configure "$build"
compile "$build" qord

scratch=$(mktemp -d)
daemon=
stop() {
    if [[ $daemon ]] && kill "$daemon" 2>/dev/null; then
        wait "$daemon" || true
    fi
    rm -rf "$scratch"
}
trap stop EXIT
trap 'exit 0' INT TERM

# Sets `daemon` and `url`. Fails if the daemon ends before it says where it listens.
start() {
    "$build/qord" serve "$@" >"$scratch/announcement" &
    daemon=$!
    read -r _ _ url <"$scratch/announcement"
    [[ $url == http://* ]]
}

# Prints X-Cache.
post() {
    curl --silent --show-error --fail-with-body --globoff --noproxy '*' \
        --data-binary "@$example" --dump-header "$scratch/headers" --output "$scratch/report" \
        "$url/estimate" || {
        cat "$scratch/report" >&2
        return 1
    }
    tr -d '\r' <"$scratch/headers" | grep -i '^X-Cache:'
}

mkfifo "$scratch/announcement"
if ! start "$@"; then
    [[ $* != *--listen* ]] || exit 1
    echo "Trying a free port instead."
    start "$@" --listen 127.0.0.1:0
fi
printf '\nlistening on %s\n' "$url"

printf '\n$ curl --data-binary @%q %s/estimate\n' "$example" "$url"
post
cat "$scratch/report"
id=$(grep -Eo '"id": *"[0-9a-f]{32}"' "$scratch/report" | grep -Eom 1 '[0-9a-f]{32}')

printf '\n$ %q estimate %q   # the same report, for people\n' \
    "$(realpath --relative-base=. "$build/qord")" "$example"
"$build/qord" estimate "$example"

printf '\nPosting it again:\n'
post

cat <<EOF

The dashboard:          $url/
Its SystemVerilog:      curl -o jet_tagger.sv $url/reports/$id/sv
With the other files:   curl $url/reports/$id/bundle.tar | tar x
The interface:          curl $url/openapi.yaml

Serving at $url until Ctrl-C.
EOF
wait "$daemon"
