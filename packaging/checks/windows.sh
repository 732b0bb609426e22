#!/usr/bin/env bash
# The Windows installer under Wine: install, use, upgrade, uninstall.
# shellcheck source=packaging/checks/lib.sh
source packaging/checks/lib.sh

need_program wine wine wine64
need_program curl

export WINEPREFIX=$STAGE/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LANG=C.UTF-8
clean_up() { wineserver --kill && wineserver --wait; }

# Go programs need a library that Wine lacks before 8.15.
make_prefix() {
	wine wineboot --init 2>/dev/null
	local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
	[[ -f $library ]] || x86_64-w64-mingw32-gcc -shared -o "$library" packaging/checks/bcryptprimitives.c -ladvapi32
}

installer=dist/$NAME-Setup-$VERSION.exe
profile=$WINEPREFIX/drive_c/users/$(id -un)
folder=$profile/AppData/Local/Programs/$NAME
config=$profile/.codex/config.toml
run_key='HKCU\Software\Microsoft\Windows\CurrentVersion\Run'
key=sk-check-$RANDOM$RANDOM

# Through pipes, because Wine cannot hand a Windows program just any descriptor.
patchbay() { wine "$folder/patchbay.exe" "$@" 2>&1 | cat; }
subsystem_is() { prints "($2)" x86_64-w64-mingw32-objdump -p "$folder/$1"; }
user_path() { wine reg query 'HKCU\Environment' /v Path | tr -d '\r' | sed -n 's/.*REG_EXPAND_SZ *//p'; }
has_shortcut() { [[ $(find "$profile" -name "$NAME.lnk") ]]; }
has_login_item() { wine reg query "$run_key" /v "$NAME" >/dev/null; }
key_is_in_no_file() { ! grep -rqF "$key" "$profile"; }

# The shim, as Codex runs it. It has to start the proxy, and the proxy to read the key.
model_answers() {
	local token
	token=$(wine "$folder/patchbayw.exe" token --start 2>"$STAGE/shim.log" | head -n 1)
	prints '"completed"' curl --silent --noproxy '*' --header @<(echo "Authorization: Bearer $token") \
		--json '{"model":"patchbay","input":"Hi","tools":[{"type":"function","name":"exec_command","parameters":{"type":"object"}}]}' \
		"http://$address/v1/responses"
}

expect_small "$installer"
make_prefix
long_path=$(printf '%%SystemRoot%%\\tools%d;' {1..500})last
wine reg add 'HKCU\Environment' /v Path /t REG_EXPAND_SZ /d "$long_path" /f >/dev/null

wine "$installer" /S
expect "patchbay.exe is a console program" subsystem_is patchbay.exe "Windows CUI"
expect "patchbayw.exe opens no console" subsystem_is patchbayw.exe "Windows GUI"
expect "the command prints its version" prints "$VERSION" patchbay version
expect "the Start menu has an entry" has_shortcut
expect "a long PATH gains the folder" prints "$long_path;C:" user_path

install -D "$original_config" "$config"
DEMO_GATEWAY_KEY=$key start_gateway
patchbay set listen "$address"
echo "$key" | patchbay gateway add scripted --url "$gateway_url" --protocol chat --key-stdin
patchbay codex configure
expect "Codex is given the program without console" grep -q 'patchbayw\.exe"' "$config"
expect "the shim starts the proxy, with the key from Credential Manager" model_answers
expect "the key is in no file" key_is_in_no_file

wine "$folder/patchbayw.exe" >/dev/null 2>&1 &
expect "a second launch opens the window" eventually window_is_open
sleep 5
import -window root "$cache/wine-window.png"

wine "$installer" /S
expect "an upgrade stops the running copy" eventually not window_is_open
expect "settings and key survive it" model_answers

wine reg add "$run_key" /v "$NAME" /d "$(winepath --windows "$folder/patchbayw.exe") --background" /f >/dev/null
wine "$folder/uninstall.exe" /S
expect "the uninstaller removes the folder" eventually test ! -e "$folder"
expect "config.toml is as before" cmp "$original_config" "$config"
expect "PATH is as before" test "$(user_path)" = "$long_path"
expect "the proxy has stopped" not is_listening
expect "the login item is gone" not has_login_item
expect "the Start menu entry is gone" not has_shortcut
