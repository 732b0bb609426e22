#!/usr/bin/env bash
# `go install` from a fresh clone gives a program that works without the clone.
# shellcheck source=packaging/checks/lib.sh
source packaging/checks/lib.sh

as_user() { env HOME="$STAGE/home" PATH="$STAGE/bin:$codex_folder/bin:$PATH" "$@"; }
clean_up() { as_user patchbay quit; }

need_desktop_libraries
git clone --quiet "file://$root" "$STAGE/clone"
GOBIN=$STAGE/bin go -C "$STAGE/clone" install ./app/cmd/patchbay
rm -rf "$STAGE/clone"
cd "$STAGE"

install -D "$original_config" home/.codex/config.toml
start_gateway
set_up as_user patchbay
expect_codex_task as_user
