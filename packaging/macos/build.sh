# shellcheck shell=bash
# A universal app in a drag-to-Applications disk image.
#
# MACOS_SIGNING_IDENTITY names a "Developer ID Application" certificate in the
# keychain; without it the signature is ad hoc. MACOS_NOTARY_PROFILE names
# credentials stored by `xcrun notarytool store-credentials`, in the keychain file
# MACOS_NOTARY_KEYCHAIN if that is set.

xcode-select -p >/dev/null || die "install Apple's compiler first: xcode-select --install"
if [[ ${MACOS_NOTARY_PROFILE:-} && ! ${MACOS_SIGNING_IDENTITY:-} ]]; then
	die "notarising needs MACOS_SIGNING_IDENTITY too"
fi

volume=$STAGE/volume
app=$volume/$NAME.app
image=dist/$NAME-$VERSION.dmg
oldest=12.0 # the oldest macOS that Go supports

sign_code() {
	if [[ ${MACOS_SIGNING_IDENTITY:-} ]]; then
		codesign --force --timestamp --sign "$MACOS_SIGNING_IDENTITY" "$@"
	else
		codesign --force --sign - "$@"
	fi
}

# notarise UPLOAD TARGET. Stapling fails, and so ends the build, if Apple refused it.
notarise() {
	xcrun notarytool submit "$1" --keychain-profile "$MACOS_NOTARY_PROFILE" ${MACOS_NOTARY_KEYCHAIN:+--keychain "$MACOS_NOTARY_KEYCHAIN"} --wait
	xcrun stapler staple "$2"
}

for arch in amd64 arm64; do
	CGO_ENABLED=1 GOOS=darwin GOARCH=$arch CGO_CFLAGS="-O2 -mmacosx-version-min=$oldest" \
		CGO_LDFLAGS="-mmacosx-version-min=$oldest" build "$STAGE/patchbay-$arch"
done
mkdir -p "$app/Contents/MacOS"
lipo -create -output "$app/Contents/MacOS/patchbay" "$STAGE/patchbay-amd64" "$STAGE/patchbay-arm64"
add_licences "$app/Contents/Resources"
cp assets/icon.icns "$app/Contents/Resources/"
fill packaging/macos/Info.plist | sed "s/@OLDEST@/$oldest/" >"$app/Contents/Info.plist"
plutil -lint "$app/Contents/Info.plist"
sign_code --options runtime "$app"
codesign --verify --strict "$app"

# The app gets a ticket of its own, so that it opens offline once dragged out.
if [[ ${MACOS_NOTARY_PROFILE:-} ]]; then
	ditto -c -k --keepParent "$app" "$STAGE/app.zip"
	notarise "$STAGE/app.zip" "$app"
fi

ln -s /Applications "$volume/Applications"
hdiutil create -ov -volname "$NAME" -srcfolder "$volume" -fs HFS+ -format ULMO "$image"
if [[ ${MACOS_SIGNING_IDENTITY:-} ]]; then sign_code "$image"; fi
if [[ ${MACOS_NOTARY_PROFILE:-} ]]; then notarise "$image" "$image"; fi
