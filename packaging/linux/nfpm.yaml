# build.sh sets the variables.
name: patchbay
version: ${VERSION}
arch: ${ARCH}
section: devel
maintainer: ${NAME} contributors
license: MIT
description: |-
  ${SUMMARY}
  A tray app and local proxy that translates between Codex and model gateways,
  keeps keys in the system keychain, and switches gateways with one click.

contents:
  - {src: "${TREE}/bin/patchbay", dst: /usr/bin/patchbay, expand: true}
  - {src: "${TREE}/share/applications/", dst: /usr/share/applications, expand: true}
  - {src: "${TREE}/share/metainfo/", dst: /usr/share/metainfo, expand: true}
  - {src: "${TREE}/share/icons/", dst: /usr/share/icons, expand: true}
  - {src: "${TREE}/share/systemd/", dst: /usr/lib/systemd, expand: true}
  - {src: "${TREE}/share/bash-completion/", dst: /usr/share/bash-completion, expand: true}
  - {src: "${TREE}/share/fish/", dst: /usr/share/fish, expand: true}
  - {src: "${TREE}/share/zsh/site-functions/", dst: /usr/share/zsh/vendor-completions, expand: true, packager: deb}
  - {src: "${TREE}/share/zsh/site-functions/", dst: /usr/share/zsh/site-functions, expand: true, packager: rpm}
  - {dst: /usr/share/doc/patchbay, type: dir}
  - {src: "${TREE}/share/doc/patchbay/LICENSE.txt", dst: /usr/share/doc/patchbay/copyright, expand: true}
  - {src: "${TREE}/share/doc/patchbay/THIRD-PARTY-NOTICES.txt", dst: /usr/share/doc/patchbay/, expand: true}

scripts:
  preremove: packaging/linux/preremove.sh

deb:
  compression: xz
rpm:
  compression: xz

# The window loads most of these at run time, so no tool can find them for us.
overrides:
  deb:
    depends:
      - libc6 (>= ${GLIBC})
      - ca-certificates
      - libgl1
      - libegl1
      - libx11-6
      - libxcursor1
      - libxi6
      - libxinerama1
      - libxrandr2
      - libxkbcommon0
      - libwayland-client0
      - libwayland-cursor0
      - libwayland-egl1
    recommends:
      - gnome-keyring | kwalletmanager | keepassxc
      - xdg-utils
  rpm:
    # By library name, which all RPM distributions share.
    depends:
      - libc.so.6(GLIBC_${GLIBC})(64bit)
      - ca-certificates
      - libGL.so.1()(64bit)
      - libEGL.so.1()(64bit)
      - libX11.so.6()(64bit)
      - libXcursor.so.1()(64bit)
      - libXi.so.6()(64bit)
      - libXinerama.so.1()(64bit)
      - libXrandr.so.2()(64bit)
      - libxkbcommon.so.0()(64bit)
      - libwayland-client.so.0()(64bit)
      - libwayland-cursor.so.0()(64bit)
      - libwayland-egl.so.1()(64bit)
    recommends:
      - xdg-utils
