import { posix } from 'node:path';
import { absolute, describeStatus, parseStatus, scratchName, statFormat } from 'fettle/internal';
import { defineModule, defineOptions, ModuleFailure, sh } from 'fettle/plugin';

const options = defineOptions({
  state: { type: 'str', choices: ['file', 'directory'], default: 'file', doc: 'What to create.' },
  path: { type: 'path', doc: 'The directory to create it in. By default the usual one for temporary files.' },
  prefix: { type: 'str', default: 'ansible.', doc: 'The start of its name.' },
  suffix: { type: 'str', default: '', doc: 'The end of its name.' },
});

const USUAL_FOLDERS = sh`"$TMPDIR" "$TEMP" "$TMP" /tmp /var/tmp /usr/tmp .`;

export default defineModule({
  doc: 'Creates a temporary file or directory that only its owner can use.',
  options,
  async: 'detaches',
  async run({ state, path, prefix, suffix }, { host }) {
    if (`${prefix}${suffix}`.includes('/'))
      throw new ModuleFailure('prefix and suffix cannot hold a slash', {}, 'use path');
    const platform = await host.platform();
    const name = prefix + scratchName().slice(-8) + suffix;
    const choose = path
      ? sh`d=${absolute(path, platform)}`
      : sh`for d in ${USUAL_FOLDERS}; do [ -d "$d" ] && [ -w "$d" ] && break; done`;
    // A default ACL overrides the umask, so the mode is set outright.
    const create =
      state === 'directory' ? sh`mkdir -m 700 "$p"` : sh`umask 77 && set -C && true >"$p" && chmod 600 "$p"`;
    const output = await host.query(
      sh`${choose}; p=$d/${name}; ${create} && printf '%s\0' "$p" && exec stat ${statFormat(platform)} "$p"`,
    );
    const [created = '', status = ''] = output.split('\0');
    return { changed: true, path: posix.resolve(platform.cwd, created), ...describeStatus(parseStatus(status)) };
  },
});
