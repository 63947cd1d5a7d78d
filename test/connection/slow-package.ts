import { APT_REPOSITORY } from '../packages/support.ts';

/** Makes a package `zz-slow` the only one on offer. Its installation talks until /lab/go exists. */
export const SLOW_PACKAGE = `
  ${APT_REPOSITORY}
  mkdir -p /lab/slow/DEBIAN && cd /lab/slow && chmod 755 . DEBIAN
  printf '%s\\n' 'Package: zz-slow' 'Version: 1' 'Architecture: all' 'Maintainer: Nobody <nobody@example.test>' \\
    'Description: a sample' >DEBIAN/control
  printf '%s\\n' '#!/bin/sh -e' 'touch /lab/begun' 'until [ -e /lab/go ]; do echo waiting; sleep 0.05; done' \\
    'seq 30000; echo once >>/lab/done' >DEBIAN/postinst
  chmod 755 DEBIAN/postinst
  cd /srv/debs && dpkg-deb -Znone -b /lab/slow slow.deb >/dev/null
  { cat /lab/slow/DEBIAN/control; echo 'Filename: ./slow.deb'; echo "Size: $(stat -c %s slow.deb)"
    echo "SHA256: $(sha256sum <slow.deb | cut -c-64)"; } >Packages
  rm Release; apt-get -qq update`;
