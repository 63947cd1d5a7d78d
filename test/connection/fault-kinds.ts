import { readdirSync, readFileSync } from 'node:fs';

// The plays that faults interrupt. Each host has one kind, and a folder of its own: `home`.
// `old` and `new` give its files before and after the play; no other content is ever allowed, and no other file.
// `done` has, for each task, a file that must be new once the task has reported a change.

export const SECRET = 'a-secret-of-the-trial';
export const UPLOADS = { upload: 'a line of the large file\n'.repeat(1600), 'long-upload': 'x'.repeat(200_000) };

/** A second run of it would show. */
const ONCE = 'sleep 0.05; echo on the way; rm -f keep-not; echo once >>count';

const files = {
  tasks: [
    { copy: { content: `${SECRET}\n`, dest: '{{ home }}/small' }, no_log: true },
    { lineinfile: { path: '{{ home }}/edited', regexp: '^b=', line: 'b=3' } },
    { shell: ONCE, args: { chdir: '{{ home }}' }, when: 'not again' },
    { copy: { src: '/lab/upload', dest: '{{ home }}/large' } },
  ],
  old: { small: 'old\n', edited: 'a=1\nb=2\n', count: '', large: 'old\n', keep: 'kept\n' },
  new: { small: `${SECRET}\n`, edited: 'a=1\nb=3\n', count: 'once\n', large: UPLOADS.upload },
  done: ['small', 'edited', 'count', 'large'],
};

const rekeys = {
  rekeys: true,
  tasks: [{ copy: { src: '/lab/long-upload', dest: '{{ home }}/large' } }],
  old: { large: 'old\n' },
  new: { large: UPLOADS['long-upload'] },
  done: ['large'],
};

const jobs = {
  tasks: [
    {
      shell: `cat >/dev/null; ${ONCE}`,
      args: { chdir: '{{ home }}', stdin: SECRET },
      async: 120,
      poll: 0,
      when: 'not again',
    },
    { lineinfile: { path: '{{ home }}/edited', regexp: '^b=', line: 'b=3' }, async: 120, poll: 1 },
  ],
  old: { count: '', edited: 'a=1\nb=2\n', keep: 'kept\n' },
  new: { count: 'once\n', edited: 'a=1\nb=3\n' },
  done: ['count', 'edited'],
  /** A job that began has a result. */
  faultsIn(folder) {
    const names = readdirSync(`${folder}/jobs`).filter((name) => !name.endsWith('.d'));
    const results = names.map((name) => readFileSync(`${folder}/jobs/${name}`, 'utf8'));
    return results.filter((result) => JSON.parse(result).changed !== true && !result.includes('"changed": false'));
  },
};

const APT_CONFIG = (
  home,
) => `Dir "${home}/root"; Dir::Bin::dpkg "/usr/bin/dpkg"; Dir::Bin::methods "/usr/lib/apt/methods";
Dir::State::lists "/var/lib/apt/lists"; Dir::Etc "/etc/apt"; Dir::Cache::pkgcache ""; Dir::Cache::srcpkgcache "";
Dir::State::status "${home}/root/var/lib/dpkg/status"; Dir::Log "${home}/root";
DPkg::Options { "--root=${home}/root"; "--force-script-chrootless"; "--force-unsafe-io"; "--log=/dev/null"; };
`;

const APT_FOLDERS = ['lib/dpkg/updates', 'lib/dpkg/info', 'lib/apt', 'cache/apt/archives/partial'];
const DPKG_RECORD = `Package: dpkg
Status: install ok installed
Version: 1.21
Architecture: ${process.arch === 'x64' ? 'amd64' : process.arch}
Maintainer: Nobody <nobody@example.test>
Description: a stand-in
`;

const packages = {
  tasks: [
    {
      apt: { name: 'zz-talkative' },
      environment: { APT_CONFIG: '{{ home }}/root/apt.conf', DPKG_ADMINDIR: '{{ home }}/root/var/lib/dpkg' },
    },
  ],
  old: { count: '' },
  new: { count: 'once\n' },
  done: ['count'],
  support: (home) => ({
    'root/apt.conf': APT_CONFIG(home),
    'root/var/lib/dpkg/status': DPKG_RECORD,
    ...Object.fromEntries(APT_FOLDERS.map((folder) => [`root/var/${folder}/.keep`, ''])),
  }),
  /** The package is absent or wholly installed, and dpkg has left no journal. */
  faultsIn(folder) {
    const states = readFileSync(`${folder}/root/var/lib/dpkg/status`, 'utf8').match(/^Status: .*/gm) ?? [];
    const journal = readdirSync(`${folder}/root/var/lib/dpkg/updates`).filter((name) => name !== '.keep');
    return [...states.filter((state) => state !== 'Status: install ok installed'), ...journal];
  },
};

export const TALKATIVE = 'for n in 1 2 3 4 5 6; do seq 100; sleep 0.02; done; echo once >>"$DPKG_ROOT/../count"';
export const KINDS = { files, rekeys, jobs, packages };
