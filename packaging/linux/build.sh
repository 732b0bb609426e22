# shellcheck shell=bash
# The .deb, the .rpm and the tarball for one user, for this machine's architecture.

need_desktop_libraries

ARCH=$(go env GOARCH)
folder=patchbay-$VERSION-linux-$ARCH
TREE=$STAGE/$folder

# place PATH stores standard input in the tree, which mirrors /usr and ~/.local.
place() { install -D -m 644 /dev/stdin "$TREE/$1"; }

CGO_ENABLED=1 build "$TREE/bin/patchbay"
fill packaging/linux/patchbay.desktop | place "share/applications/$APP_ID.desktop"
fill packaging/linux/metainfo.xml | place "share/metainfo/$APP_ID.metainfo.xml"
place share/icons/hicolor/scalable/apps/patchbay.svg <assets/icon.svg
place share/icons/hicolor/512x512/apps/patchbay.png <assets/icon.png
place share/systemd/user/patchbay.service <packaging/linux/patchbay.service
"$TREE/bin/patchbay" completion bash | place share/bash-completion/completions/patchbay
"$TREE/bin/patchbay" completion zsh | place share/zsh/site-functions/_patchbay
"$TREE/bin/patchbay" completion fish | place share/fish/vendor_completions.d/patchbay.fish
add_licences "$TREE/share/doc/patchbay"

GLIBC=$(objdump -T "$TREE/bin/patchbay" | grep -o 'GLIBC_[0-9.]*' | cut -d_ -f2 | sort -V | tail -n 1)
for format in deb rpm; do
	ARCH=$ARCH TREE=$TREE GLIBC=$GLIBC go run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0 \
		package --config packaging/linux/nfpm.yaml --packager "$format" --target dist/
done

install -m 755 packaging/linux/install.sh "$TREE/install.sh"
tarball "$folder"
