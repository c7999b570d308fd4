#!/usr/bin/env bash
# ./dev run: a server with these flags and a few bots, until Ctrl+C or until the server ends.
set -euo pipefail

log=$(mktemp)
server='' bots=''
finish() {
  for child in $bots $server; do
    kill "$child" 2>/dev/null || true
    wait "$child" 2>/dev/null || true
  done
  rm -f "$log"
}
trap finish EXIT
trap 'exit 0' INT TERM

build/bin/tickflock-server "$@" 2> >(trap '' INT && tee "$log" >&2) &
server=$!
until address=$(grep -m1 -o 'udp://[^ "]*' "$log"); do
  if ! kill -0 "$server" 2>/dev/null; then
    wait "$server"
    exit
  fi
  sleep 0.1
done

# The bots stay on this machine, unless the server listens on one other address only.
bound=$(build/bin/tickflock-server "$@" --print-config | sed -n 's/^bind = "\(.*\)"/\1/p')
port=$(grep -m1 -oP 'listening on port \K\d+' "$log")
case $bound in
  '' | 0.0.0.0 | ::) bound=127.0.0.1 ;;
  *:*) bound="[$bound]" ;;
esac
build/bin/tickflock-bots --connect "udp://$bound:$port" --bots 6 --movers 8 --seconds 1000000 &
bots=$!
echo "Six bots are playing at $address. Ctrl+C stops it." >&2
wait "$server"
