# shellcheck shell=bash
# Shared by the scripts. Each need_* function installs something if it is
# missing: system packages with apt, everything else inside the checkout.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=$root/.cache
PATH=$cache/go/bin:$cache/tools/bin:$PATH

go_release=1.26.8
linter_release=2.12.2

say() { printf '==> %s\n' "$*" >&2; }

die() {
	printf 'error: %s\n' "$*" >&2
	exit 1
}

have() { command -v "$1" >/dev/null; }

# apt_install WHAT PACKAGE...: WHAT is for people whose system has no apt.
apt_install() {
	local what=$1 sudo=()
	shift
	have apt-get || die "install $what, then run this again"
	if ((EUID != 0)); then
		have sudo || die "as root, run: apt-get install $*"
		sudo=(sudo)
	fi
	say "Installing $*"
	if [[ -z ${apt_updated-} ]]; then
		# One broken source need not stop us; the install says if it matters.
		"${sudo[@]}" apt-get update -qq >&2 || true
		apt_updated=1
	fi
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# need_program PROGRAM [PACKAGE...]
need_program() {
	local program=$1
	shift
	have "$program" || apt_install "$program" "${@:-$program}"
}

go_is_recent() {
	local wanted found
	wanted=$(sed -n 's/^go //p' "$root/go.mod")
	have go && found=$(cd "$root" && go env GOVERSION 2>/dev/null) || return 1
	printf 'go%s\n%s\n' "$wanted" "$found" | sort -C -V
}

# The distribution's Go is often too old to switch toolchains by itself, but it
# can download a new one as a module, checksum verified.
need_go() {
	go_is_recent && return
	have go || apt_install "Go $go_release or later" golang-go ca-certificates
	go_is_recent && return
	say "Installing Go $go_release in $cache/go"
	local module folder
	module=golang.org/toolchain@v0.0.1-go$go_release.$(cd / && go env GOHOSTOS)-$(cd / && go env GOHOSTARCH)
	(cd / && go mod download "$module")
	folder=$(cd / && go env GOMODCACHE)/$module
	mkdir -p "$cache"
	rm -rf "$cache/go.new"
	cp -R "$folder" "$cache/go.new"
	# A module keeps neither file modes nor files named go.mod.
	chmod -R u+w "$cache/go.new"
	chmod -R +x "$cache/go.new/bin" "$cache/go.new/pkg/tool"
	find "$cache/go.new" -name _go.mod -exec sh -c 'mv "$1" "${1%_go.mod}go.mod"' sh {} \;
	rm -rf "$cache/go"
	mv "$cache/go.new" "$cache/go"
	hash -r
}

need_c_compiler() {
	echo '#include <stdlib.h>' | cc -E - >/dev/null 2>&1 || apt_install "a C compiler" gcc libc6-dev
}

need_desktop_libraries() {
	need_c_compiler
	[[ $(uname) == Linux ]] || return 0
	pkg-config --exists gl x11 xcursor xi xinerama xrandr xxf86vm xkbcommon wayland-client 2>/dev/null ||
		apt_install "pkg-config and the development files of OpenGL, X11, xkbcommon and Wayland" \
			pkg-config libgl1-mesa-dev xorg-dev libxkbcommon-dev libwayland-dev
}

# The window's tests measure Chinese labels in this font.
need_chinese_font() {
	[[ -f /usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf ]] || apt_install "the font Droid Sans Fallback" fonts-droid-fallback
}

need_linter() {
	golangci-lint linters --config "$root/.golangci.yml" >/dev/null 2>&1 && return
	say "Building golangci-lint $linter_release in $cache/tools"
	GOBIN=$cache/tools/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$linter_release"
	hash -r
}

# Codex depends only on its own binaries, by exact version, so no lock file is needed.
need_codex() {
	local folder=$root/app/e2e
	cmp -s "$folder/package.json" "$folder/node_modules/.installed" && return
	have npm || apt_install "Node.js with npm" nodejs npm ca-certificates
	say "Installing Codex in $folder/node_modules"
	(cd "$folder" && npm install --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
	cp "$folder/package.json" "$folder/node_modules/.installed"
}
