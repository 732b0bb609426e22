# shellcheck shell=bash
# What the package builders and checks share. Sourced from the repository's root.

app_detail() { sed -n "s/^ *$1 *= *\"\(.*\)\".*/\1/p" FyneApp.toml; }

NAME=$(app_detail Name)
VERSION=$(app_detail Version)
APP_ID=$(app_detail ID)
SUMMARY=$(app_detail Comment)
STAGE=$(mktemp -d)
export NAME VERSION APP_ID SUMMARY STAGE
trap 'rm -rf "$STAGE"' EXIT
umask 022

# build OUTPUT [LINKER-FLAG...] compiles Patchbay for the GOOS, GOARCH and CGO_ENABLED in force.
build() {
	local output=$1
	shift
	go build -ldflags="-s -w $*" -o "$output" ./app/cmd/patchbay
}

# fill TEMPLATE prints a file with its @FIELDS@ filled in.
fill() {
	sed -e "s|@NAME@|$NAME|g" -e "s|@VERSION@|$VERSION|g" -e "s|@APP_ID@|$APP_ID|g" \
		-e "s|@SUMMARY@|$SUMMARY|g" -e "s|@DATE@|$(git log -1 --format=%cs 2>/dev/null || date +%F)|g" "$1"
}

# add_licences FOLDER
add_licences() {
	mkdir -p "$1"
	cp "$STAGE/LICENSE.txt" "$STAGE/THIRD-PARTY-NOTICES.txt" "$1"
}

# tarball FOLDER packs a folder of the stage under its own name, owned by no one in particular.
tarball() {
	local owner=(--owner=0 --group=0)
	[[ $(uname -s) == Darwin ]] && owner=(--uid 0 --gid 0 --no-mac-metadata)
	tar -C "$STAGE" "${owner[@]}" --numeric-owner -czf "dist/$1.tar.gz" "$1"
}

sha256() {
	if [[ $(uname -s) == Darwin ]]; then shasum -a 256 "$@"; else sha256sum "$@"; fi
}

# write_notices prints the licence of every module that is linked in on any system.
write_notices() {
	local module folder licences licence os
	printf '%s includes the following software, under these licences.\n' "$NAME"
	echo "Each is unmodified, and its source is published as the Go module named."
	echo "Go's runtime and standard library have the same licence as golang.org/x/sys."
	for os in linux windows darwin; do
		GOOS=$os CGO_ENABLED=1 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./app/cmd/patchbay
	done | sort -u | while read -r module folder; do
		# Below the top stand the licences of bundled fonts and C libraries.
		licences=$(find "$folder" -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
			! -name '*.go' ! -path '*/testdata/*' ! -path '*/cmd/*' | sort)
		[[ $licences ]] || die "$module has no licence file"
		while read -r licence; do
			printf '\n\n======== %s: %s ========\n\n' "$module" "${licence#"$folder"/}"
			cat "$licence"
		done <<<"$licences"
	done
	printf '\n\n======== Model data ========\n\n'
	cat proxy/catalog/data/LICENSE
}
