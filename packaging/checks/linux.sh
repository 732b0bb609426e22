#!/usr/bin/env bash
# The .deb and the tarball, in a clean Debian root and for a user who is not root.
if [[ -z ${IN_NAMESPACE:-} ]]; then
	sudo=()
	((EUID == 0)) || sudo=(sudo --preserve-env)
	# Its mounts and processes end with the namespace, however this script ends.
	exec "${sudo[@]}" env IN_NAMESPACE=1 PATH="$PATH:/usr/sbin" unshare --mount --pid --fork --mount-proc "$0"
fi
# shellcheck source=packaging/checks/lib.sh
source packaging/checks/lib.sh

need_program debootstrap debootstrap debian-archive-keyring
need_program desktop-file-validate desktop-file-utils
need_program appstreamcli appstream
need_program rpm

debian=$STAGE/debian
home=$debian/home/user
as_root() { chroot "$debian" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"; }
as_user() {
	chroot --userspec=user:user "$debian" env -i -C /home/user HOME=/home/user PATH=/home/user/.local/bin:/usr/bin:/opt/codex/bin \
		LANG=C.UTF-8 DISPLAY="$DISPLAY" DBUS_SESSION_BUS_ADDRESS=unix:path=/no-bus "$@"
}
clean_up() { umount --lazy "$debian"/{proc,opt/codex,tmp/.X11-unix}; }

make_root() {
	debootstrap --variant=minbase bookworm "$debian" >/dev/null
	mkdir -p "$debian"/{opt/codex,tmp/.X11-unix}
	mount -t proc proc "$debian/proc"
	mount --bind -o ro "$codex_folder" "$debian/opt/codex"
	mount --bind -o ro /tmp/.X11-unix "$debian/tmp/.X11-unix"
	as_root useradd --create-home user
	install -D "$original_config" "$home/.codex/config.toml"
	cp "$XAUTHORITY" "$home/.Xauthority"
	as_root chown -R user: /home/user
}

# open_from DESKTOP-ENTRY runs its Exec line, and expects the window and the proxy.
open_from() {
	expect "the desktop entry is valid" desktop-file-validate "$1"
	as_user sh -c "$(sed -n 's/^Exec=//p' "$1")" &
	expect "the desktop entry opens the window" eventually window_is_open
	expect "the proxy listens" eventually is_listening
}

# Newer validators also want a home page, and the project names none.
appstream_is_valid() {
	local report
	report=$(LANG=C.UTF-8 appstreamcli validate --no-net "$debian/usr/share/metainfo/$APP_ID.metainfo.xml") && return
	[[ $(grep '^[EW]:' <<<"$report" | awk '{print $NF}') == url-homepage-missing ]]
}

expect_gone() {
	expect "config.toml is as before" cmp "$original_config" "$home/.codex/config.toml"
	expect "the proxy has stopped" eventually not is_listening
	expect "the window has closed" eventually not window_is_open
}

deb=$(echo dist/*.deb)
expect_small "$deb"
expect_small dist/*.rpm
expect "the .rpm has the program" prints /usr/bin/patchbay rpm --query --list --package dist/*.rpm
make_root
cp "$deb" "$debian/tmp/patchbay.deb"
as_root apt-get install -qq -y --no-install-recommends /tmp/patchbay.deb >/dev/null
expect "the AppStream data is valid" appstream_is_valid

start_gateway
set_up as_user patchbay
open_from "$debian/usr/share/applications/$APP_ID.desktop"
expect_codex_task as_user
as_root dpkg --install /tmp/patchbay.deb >/dev/null
expect "an upgrade leaves Codex configured" grep -q patchbay "$home/.codex/config.toml"
as_root dpkg --remove patchbay >/dev/null
expect_gone

tar -xzf "dist/patchbay-$VERSION"-linux-*.tar.gz --strip-components=1 --one-top-level="$debian/tmp/unpacked"
as_user /tmp/unpacked/install.sh
as_user patchbay codex configure
open_from "$home/.local/share/applications/$APP_ID.desktop"
as_user /tmp/unpacked/install.sh --uninstall
expect_gone
expect "no installed file is left" test -z "$(find "$home/.local" -ipath '*patchbay*' -type f)"
