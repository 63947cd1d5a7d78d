import { join } from 'node:path';
import { installed } from './support.ts';

const UNPACK = 'mkdir "$0"; cd "$0"; apt-get download -qq "$@"; for deb in *.deb; do dpkg -x "$deb" .; done';

/** What pywinrm needs of conda-forge, which does not have pywinrm itself. */
export const PYWINRM_NEEDS = ['requests', 'xmltodict', 'six'];

/** Debian's pywinrm, as a folder for PYTHONPATH. */
export function pywinrm() {
  const root = installed('pywinrm', UNPACK, ['python3-winrm', 'python3-requests-ntlm', 'python3-ntlm-auth']);
  return join(root, 'usr/lib/python3/dist-packages');
}
