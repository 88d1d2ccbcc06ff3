#!/usr/bin/env bash
# Installs what is missing, builds, and runs the orders example against the trial broker.
source "$(dirname "$0")/common.sh"

mapfile -t packages < <(packages_for build)
install_packages "${packages[@]}"
build -DCMAKE_BUILD_TYPE=Release

scratch=$(mktemp -d)
touch "$scratch/broker.log"
build/millrace broker --listen 127.0.0.1:0 >"$scratch/broker.log" 2>&1 &
broker=$!
trap 'kill $broker; wait $broker || true; rm -r "$scratch"' EXIT
until BROKER_URL=$(grep -o -m1 'amqp://127.0.0.1:[0-9]*' "$scratch/broker.log"); do
  kill -0 $broker || { cat "$scratch/broker.log" && exit 1; }
  sleep 0.05
done
export BROKER_URL

heading() { printf '\n== %s\n' "$1"; }

heading "The topology, examples/orders/orders.yaml"
build/millrace graph examples/orders/orders.yaml

heading "Sending three orders, one of them malformed, to the trial broker at $BROKER_URL"
cat examples/orders/orders.jsonl
build/millrace send "$BROKER_URL" --queue orders <examples/orders/orders.jsonl

heading "Running it on two workers until it is idle"
build/millrace run examples/orders/orders.yaml --until-idle 1 2>&1

for queue in shipping alerts orders.dead; do
  heading "What is now in the queue $queue"
  build/millrace receive "$BROKER_URL" --queue $queue --timeout 0.5
done
