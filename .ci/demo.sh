#!/usr/bin/env bash
# ./dev run: GAME's server with these flags and a few bots, until Ctrl+C or until the server ends.
# Usage: demo.sh tickflock|arena [FLAGS]
set -euo pipefail

game=$1
shift
if [[ $game == arena ]]; then
  crowds=('--bots 4' '--bots 5 --match mode=teams') how_many=Nine
else
  crowds=('--bots 6 --movers 8') how_many=Six
fi

ready=$(mktemp)
server='' bots=''
finish() {
  for child in $bots $server; do
    kill "$child" 2>/dev/null || true
    wait "$child" 2>/dev/null || true
  done
  rm -f "$ready"
}
trap finish EXIT
trap 'exit 0' HUP INT TERM

# The server keeps the terminal, for its colours and its QR code, and says through this file when it is up.
"build/bin/$game-server" "$@" --ready-file "$ready" &
server=$!
until [[ -s $ready ]]; do
  if ! kill -0 "$server" 2>/dev/null; then
    wait "$server"
    exit
  fi
  sleep 0.1
done

# The bots stay on this machine, unless the server listens on one other address only.
bound=$("build/bin/$game-server" "$@" --print-config | sed -n 's/^bind = "\(.*\)"/\1/p')
read -r port address <"$ready"
case $bound in
  '' | 0.0.0.0 | ::) bound=127.0.0.1 ;;
  *:*) bound="[$bound]" ;;
esac
for crowd in "${crowds[@]}"; do
  read -ra flags <<<"$crowd"
  "build/bin/$game-bots" --connect "udp://$bound:$port" "${flags[@]}" --seconds 1000000 --quiet >/dev/null &
  bots+=" $!"
done
sleep 1 # lets the lines about their joining go first
printf '\n%s bots are playing, and Ctrl+C stops it all. Open %s\n' "$how_many" "$address"
wait "$server"
