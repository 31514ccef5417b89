#!/bin/sh
# An attached agent that needs only curl. It archives some reports, asks Pausepoint before each, and reports afterwards.
#
#   PAUSEPOINT_URL=… PAUSEPOINT_TOKEN=… sh archive.sh [REPORTS]
#
# Each report is a line in archived.txt, or a row in the receiver's ledger if RECEIVER_URL is set.
set -eu
: "${PAUSEPOINT_TOKEN:?must be a token that may attach the agent archiver}"
url=${PAUSEPOINT_URL:-http://127.0.0.1:3000}
reports=${1:-20}
gap_seconds=${GAP_SECONDS:-2}
command -v curl > /dev/null || { echo "This script needs curl." >&2; exit 127; }

# Sends a JSON body to a path, and prints the answer. The token goes through a pipe, where other users cannot see it.
send() {
  printf 'Authorization: Bearer %s\n' "$PAUSEPOINT_TOKEN" |
    curl -fsS --max-time 15 -H @- -H 'Content-Type: application/json' -d "$2" "${url%/}/api/v1$1"
}

# Prints the first text field of that name in $answer.
field() {
  printf '%s\n' "$answer" | grep -oE "\"$1\":\"([^\"\\]|\\\\.)*" | head -n 1 | cut -d '"' -f 4-
}

# Does the work, and prints its outcome. A request that breaks off may have arrived, so its outcome is unknown.
archive() {
  if [ -z "${RECEIVER_URL:-}" ]; then
    echo "$1" >> archived.txt && echo succeeded || echo failed
  else
    curl -fsS --max-time 30 -o /dev/null -H 'Content-Type: application/json' "$RECEIVER_URL/ledger" \
      -d "{ \"account\": \"archive\", \"ref\": \"$1\", \"runId\": \"$run\", \"delayMs\": 1200 }" &&
      echo succeeded || echo unknown
  fi
}

# The shell runs a trap only between commands, so a report that is being archived is seen to its end.
stopping=
trap 'stopping=yes' INT TERM

answer=$(send /sessions "{ \"agent\": \"archiver\", \"key\": \"$(date +%s)-$$\", \"labels\": { \"team\": \"data\" }, \"idleMs\": 60000 }")
run=$(field id)
echo "Attached as run $run"

number=1
while [ "$number" -le "$reports" ] && [ -z "$stopping" ]; do
  report="report-$number"
  # Under a hold the server waits a while for the gate to open. If it cannot be asked, `set -e` ends the script.
  answer=$(send "/sessions/$run/effects" \
    "{ \"key\": \"$report\", \"name\": \"Archive a report\", \"details\": { \"report\": \"$report\" }, \"waitMs\": 5000 }")
  case $(field decision) in
    admitted)
      effect=$(field effectId)
      outcome=$(archive "$report")
      send "/sessions/$run/effects/$effect/end" "{ \"outcome\": \"$outcome\" }" > /dev/null
      echo "$report: $outcome"
      sleep "$gap_seconds"
      ;;
    held)
      printf '%s waits. %s\n' "$report" "$(field reason)"
      continue
      ;;
    *) printf '%s was not archived. %s\n' "$report" "$(field reason)" ;;
  esac
  number=$((number + 1))
done

send "/sessions/$run/end" '{}' > /dev/null
