#!/bin/sh
# Without its program, Patchbay's provider would leave Codex broken. So each
# user who configured Codex gets it restored, by a process with that user's rights.

# dpkg says "remove" and rpm says 0; anything else is an upgrade.
case $1 in remove | 0) ;; *) exit 0 ;; esac

getent passwd | while IFS=: read -r user _ _ _ _ home _; do
	if [ -d "$home/.config/patchbay" ] || grep -qs /usr/bin/patchbay "$home/.codex/config.toml"; then
		timeout 60 runuser -u "$user" -- env -i HOME="$home" /usr/bin/patchbay uninstall </dev/null ||
			echo "patchbay: could not restore Codex for $user; remove the patchbay entries from ~/.codex/config.toml" >&2
	fi
done
exit 0
