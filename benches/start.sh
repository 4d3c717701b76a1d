#!/usr/bin/env bash
# Times the window from its start to its first picture, on a virtual display.
# Usage: benches/start.sh [BINARY]
set -euo pipefail
binary=$(realpath "${1:-target/release/raydiff}")
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT
cd "$work"
Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1920x1080x24 >display 2>/dev/null &
until [ -s display ]; do sleep 0.05; done
display=:$(cat display)

for _ in 1 2 3 4 5 6 7; do
    rm -rf widgets.json raydiff
    started=$(date +%s%N)
    DISPLAY=$display WAYLAND_DISPLAY='' XDG_CONFIG_HOME=$work RAYDIFF_WIDGETS=widgets.json "$binary" &
    # A pane's footer says one of these once it has a picture.
    until grep -qsE '"label":"(preview|[0-9]+ spp,)' widgets.json; do sleep 0.005; done
    echo $((($(date +%s%N) - started) / 1000000))
    kill $!
    wait $! || true
done | sort -n | xargs | awk '{ print "start to first picture: median " $4 " ms, from " $1 " to " $7 }'
