#!/usr/bin/env bash
# Rewrites the tables of keys in the docs from what the built program declares.
source "$(dirname "$0")/common.sh"

for page in docs/*.md; do build/millrace components --update-page "$page"; done
