import { APT_REPOSITORY } from '../packages/support.ts';

/** Shell code that makes one package, whose installation runs `postinst`, all that apt has on offer. */
export const onlyPackage = (name, postinst) => `
  ${APT_REPOSITORY}
  mkdir -p /lab/package/DEBIAN && cd /lab/package && chmod 755 . DEBIAN
  printf '%s\\n' 'Package: ${name}' 'Version: 1' 'Architecture: all' 'Maintainer: Nobody <nobody@example.test>' \\
    'Description: a sample' >DEBIAN/control
  printf '%s\\n' '#!/bin/sh -e' '${postinst}' >DEBIAN/postinst
  chmod 755 DEBIAN/postinst
  cd /srv/debs && dpkg-deb -Znone -b /lab/package only.deb >/dev/null
  { cat /lab/package/DEBIAN/control; echo 'Filename: ./only.deb'; echo "Size: $(stat -c %s only.deb)"
    echo "SHA256: $(sha256sum <only.deb | cut -c-64)"; } >Packages
  rm Release; apt-get -qq update`;
