#!/bin/sh
# Installs Patchbay under ~/.local for the current user, or with --uninstall removes it.
set -eu
cd "$(dirname "$0")"
program=$HOME/.local/bin/patchbay
data=${XDG_DATA_HOME:-$HOME/.local/share}

# point_at_program FILE KEY OLD QUOTED makes a line "KEY=OLD..." run the installed program.
point_at_program() {
	while IFS= read -r line; do
		case $line in
		"$2=$3"*) printf '%s="%s"%s\n' "$2" "$4" "${line#"$2=$3"}" ;;
		*) printf '%s\n' "$line" ;;
		esac
	done <"$1" >"$data/${1#share/}"
}

install_files() {
	if ! bin/patchbay version >/dev/null; then
		echo "Install the library named above, or use the headless archive, which needs none." >&2
		exit 1
	fi
	# Renamed into place, so that a running copy is not disturbed.
	install -D -m 755 bin/patchbay "$program.new"
	mv "$program.new" "$program"
	find share -type f | while read -r file; do
		install -D -m 644 "$file" "$data/${file#share/}"
	done
	point_at_program share/applications/*.desktop Exec patchbay "$(printf %s "$program" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')"
	point_at_program share/systemd/user/patchbay.service ExecStart /usr/bin/patchbay %h/.local/bin/patchbay
	echo "Installed $program. Open Patchbay from your applications menu."
	case :$PATH: in *":${program%/*}:"*) ;; *) echo "To use it in a terminal, add ${program%/*} to PATH." ;; esac
}

remove_files() {
	[ ! -x "$program" ] || "$program" uninstall
	rm -f "$program" "${XDG_CONFIG_HOME:-$HOME/.config}/systemd/user/default.target.wants/patchbay.service"
	find share -type f | while read -r file; do
		rm -f "$data/${file#share/}"
	done
	echo "Removed Patchbay. Its settings and keys remain."
}

case ${1:-} in
"") install_files ;;
--uninstall) remove_files ;;
*) echo "usage: $0 [--uninstall]" >&2 && exit 2 ;;
esac
