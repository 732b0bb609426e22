#!/usr/bin/env bash
# For the release workflow: puts the signing certificate and the notary key in a
# throwaway keychain, and names them for build.sh. Without them it does nothing.
set -euo pipefail
[[ ${CERTIFICATE:-} ]] || exit 0
umask 077

keychain=$RUNNER_TEMP/signing.keychain-db
password=$(uuidgen)
trap 'rm -f "$RUNNER_TEMP/certificate.p12" "$RUNNER_TEMP/notary.p8"' EXIT

security create-keychain -p "$password" "$keychain"
security set-keychain-settings -t 7200 "$keychain"
security unlock-keychain -p "$password" "$keychain"
security list-keychains -d user -s "$keychain" login.keychain-db
base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.p12"
security import "$RUNNER_TEMP/certificate.p12" -k "$keychain" -P "$CERTIFICATE_PASSWORD" -T /usr/bin/codesign
security set-key-partition-list -S apple-tool:,apple: -s -k "$password" "$keychain" >/dev/null
echo "MACOS_SIGNING_IDENTITY=Developer ID Application" >>"$GITHUB_ENV"

[[ ${NOTARY_KEY:-} ]] || exit 0
printf '%s\n' "$NOTARY_KEY" >"$RUNNER_TEMP/notary.p8"
xcrun notarytool store-credentials release --keychain "$keychain" \
	--key "$RUNNER_TEMP/notary.p8" --key-id "$NOTARY_KEY_ID" --issuer "$NOTARY_ISSUER"
printf 'MACOS_NOTARY_PROFILE=release\nMACOS_NOTARY_KEYCHAIN=%s\n' "$keychain" >>"$GITHUB_ENV"
