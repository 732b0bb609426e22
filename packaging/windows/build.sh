# shellcheck shell=bash
# The Windows installer, cross-built. It is signed if WINDOWS_CERTIFICATE names
# a PKCS #12 file, whose password is in WINDOWS_CERTIFICATE_PASSWORD.

need_program x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64
need_program makensis nsis
need_program convert imagemagick

sign_exe() {
	[[ ${WINDOWS_CERTIFICATE:-} ]] || return 0
	need_program osslsigncode
	printf %s "${WINDOWS_CERTIFICATE_PASSWORD:-}" >"$STAGE/password"
	osslsigncode sign -pkcs12 "$WINDOWS_CERTIFICATE" -readpass "$STAGE/password" -n "$NAME" \
		${WINDOWS_TIMESTAMP_URL:+-ts "$WINDOWS_TIMESTAMP_URL"} -in "$1" -out "$STAGE/signed.exe"
	mv "$STAGE/signed.exe" "$1"
}

files=$STAGE/windows
add_licences "$files"
numeric=${VERSION%%[-+]*}.0
fill packaging/windows/patchbay.rc | sed "s/@NUMERIC@/${numeric//./,}/" |
	x86_64-w64-mingw32-windres -O coff -o "$STAGE/resources.o"

# One program, linked twice as with python.exe and pythonw.exe: a terminal waits
# only for a console program, and only a windowed one opens no console.
for program in patchbay.exe:windows patchbayw.exe:windowsgui; do
	CGO_ENABLED=1 GOOS=windows GOARCH=amd64 CC=x86_64-w64-mingw32-gcc \
		build "$files/${program%:*}" "-H=${program#*:}" "-extldflags '$STAGE/resources.o'"
	sign_exe "$files/${program%:*}"
done

convert assets/icon.png -resize 192x192 -background '#EEEDFB' -gravity center -extent 328x628 -flatten -alpha off "BMP3:$STAGE/side.bmp"
makensis -V2 -WX -NOCD -DNAME="$NAME" -DVERSION="$VERSION" -DNUMERIC="$numeric" -DSUMMARY="$SUMMARY" \
	-DFILES="$files" -DPICTURE="$STAGE/side.bmp" -DOUTPUT="dist/$NAME-Setup-$VERSION.exe" packaging/windows/installer.nsi
sign_exe "dist/$NAME-Setup-$VERSION.exe"
