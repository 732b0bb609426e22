# shellcheck shell=bash
# Archives of the program without tray and window. They need no library.

need_program zip

for os in linux darwin windows; do
	for arch in amd64 arm64; do
		folder=patchbay-headless-$VERSION-${os/darwin/macos}-$arch
		add_licences "$STAGE/$folder"
		if [[ $os == windows ]]; then
			CGO_ENABLED=0 GOOS=$os GOARCH=$arch build "$STAGE/$folder/patchbay.exe"
			CGO_ENABLED=0 GOOS=$os GOARCH=$arch build "$STAGE/$folder/patchbayw.exe" -H=windowsgui
			(cd "$STAGE" && zip -qr - "$folder") >"dist/$folder.zip"
		else
			CGO_ENABLED=0 GOOS=$os GOARCH=$arch build "$STAGE/$folder/patchbay"
			tarball "$folder"
		fi
	done
done
