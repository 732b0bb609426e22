# shellcheck shell=bash
# Shared by the checks, which scripts/test-packages runs on a display of their own.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source scripts/lib.sh
# shellcheck source=packaging/common.sh
source packaging/common.sh

unset PATCHBAY_HOME CODEX_HOME WAYLAND_DISPLAY XDG_CONFIG_HOME XDG_DATA_HOME
export DBUS_SESSION_BUS_ADDRESS=unix:path=$STAGE/no-bus
codex_folder=$(dirname "$root"/app/e2e/node_modules/@openai/codex-*/vendor/*/bin)
original_config=$root/app/e2e/testdata/quiet-codex.toml
export codex_folder original_config

# Each check defines clean_up.
gateway_pid=
trap 'clean_up || true; kill $gateway_pid 2>/dev/null || true; rm -rf "$STAGE"' EXIT

# expect WHAT COMMAND...
expect() {
	local what=$1
	shift
	"$@" || die "not true: $what"
	echo "ok: $what"
}

not() { ! "$@"; }

eventually() {
	for _ in {1..120}; do
		"$@" && return
		sleep 0.5
	done
	return 1
}

prints() { [[ $("${@:2}") == *"$1"* ]]; }

window_is_open() { xdotool search --onlyvisible --name "^$NAME\$" >/dev/null; }

is_listening() { (: <"/dev/tcp/${address/://}") 2>/dev/null; }

expect_small() { expect "$1 is under 20 MB" test "$(stat -c %s "$1")" -lt 20000000; }

# start_gateway sets gateway_url, and a free address for the proxy.
start_gateway() {
	mkfifo "$STAGE/addresses"
	"$cache/demo/demo-gateway" >"$STAGE/addresses" &
	gateway_pid=$!
	read -r gateway_url address <"$STAGE/addresses"
}

# set_up PATCHBAY... prepares Patchbay and Codex with the given command.
set_up() {
	"$@" set listen "$address"
	"$@" gateway add scripted --url "$gateway_url" --protocol chat
	"$@" codex configure
}

# expect_codex_task [RUNNER...] has the real Codex fix the scripted gateway's typo.
expect_codex_task() {
	# shellcheck disable=SC2016 # for the inner shell
	expect "Codex fixes a file" "$@" sh -ec '
		mkdir -p "$HOME/project" && cd "$HOME/project"
		echo "Hello, wrold!" >greeting.txt
		timeout 120 codex exec --skip-git-repo-check --sandbox danger-full-access "Fix the typo" </dev/null >log 2>&1 || cat log
		grep -q "Hello, world!" greeting.txt'
}
