// Black-box cases whose answers were recorded from Ansible. test/conformance/README.md describes the formats.

import { execFile } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { THROWAWAY_ROOT } from './machine.ts';
import { HOST_SHELL } from './shells.ts';
import { PINNED_VERSION } from './version.ts';

export const FETTLE_BIN = fileURLToPath(new URL('../../bin', import.meta.url));
const SUFFIXES = ['', '-playbook', '-inventory', '-vault', '-config', '-doc', '-galaxy', '-pull'];

export function parseCase(text) {
  const [header, ...parts] = text.split(/^-- (\S+) --\n/m);
  const { run, expected, ...files } = Object.fromEntries(
    parts.flatMap((name, i) => (i % 2 ? [] : [[name, parts[i + 1]]])),
  );
  return { script: run, files, expected, throwaway: /^needs: throwaway-root$/m.test(header) };
}

/** Runs a bash script among its files. `ansible*` are the commands in `bin`: fettle's, or Ansible's own. */
export async function runScript({ script, files, throwaway = false }, bin = FETTLE_BIN) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'fettle-case-')));
  const [work, home, commands] = ['work', 'home', 'bin'].map((name) => join(base, name));
  chmodSync(base, 0o755);
  for (const folder of [work, home, commands]) mkdirSync(folder);
  for (const suffix of SUFFIXES) {
    const own = join(bin, `fettle${suffix}.js`);
    symlinkSync(existsSync(own) ? own : join(bin, `ansible${suffix}`), join(commands, `ansible${suffix}`));
  }
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(work, name)), { recursive: true });
    writeFileSync(join(work, name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  const env = {
    PATH: `${commands}:${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`,
    HOME: home,
    USER: userInfo().username,
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    ...(HOST_SHELL !== '/bin/sh' && { ANSIBLE_EXECUTABLE: HOST_SHELL }),
    ...PINNED_VERSION,
    ANSIBLE_FORKS: '1',
    ANSIBLE_NOCOLOR: '1',
    ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3',
  };
  const [program, ...args] = [
    ...(throwaway ? [THROWAWAY_ROOT] : []),
    'bash',
    '-c',
    `exec </dev/null; umask 022\n${script}`,
  ];
  const { stdout, stderr } = await new Promise((resolve) => {
    execFile(program, args, { cwd: work, env, timeout: 600_000, maxBuffer: 1 << 28 }, (_, stdout, stderr) =>
      resolve({ stdout, stderr }),
    );
  });
  rmSync(base, { recursive: true, force: true });
  const unpinned = stdout.replace(/^ANSIBLE_VERSION\(env: FETTLE_ANSIBLE_VERSION\).*\n/gm, '');
  return { stdout: unpinned.replaceAll(work, '$DIR').replaceAll(home, '$HOME'), stderr };
}

const STATUS_LINE =
  /^((fatal|failed|ok|changed|skipping): (\[|no hosts)|included: |TASK \[|PLAY |RUNNING HANDLER|NO MORE|FAILED - |\.\.\.ignoring|rc=|\S+ \| [A-Z]+)/;
const FAILURE = /^(fatal: .*?!|failed: .*?\)|\S+ \| (?:FAILED|UNREACHABLE)!) => \{(.*)$/;

/** Leaves out what is not behaviour: the padding of banners, and the wording of warnings and failures. */
export function normalise(stdout) {
  const kept = [];
  let inMessage = false;
  let inFailureJson = false;
  for (const raw of stdout.split('\n')) {
    const line = raw.replace(/ \*{3,}$/, '').trimEnd();
    if (inFailureJson) {
      inFailureJson = line !== '}';
      continue;
    }
    if (/^\[(ERROR|WARNING|DEPRECATION WARNING)\]/.test(line)) inMessage = true;
    else if (STATUS_LINE.test(line)) inMessage = false;
    if (inMessage || line === '') continue;
    const failure = FAILURE.exec(line);
    inFailureJson = failure?.[2] === '';
    kept.push(failure ? failure[1] : / : ok=\d/.test(line) ? line.replace(/ +/g, ' ') : line);
  }
  return `${kept.join('\n')}\n`;
}

/** What `debug` prints for each row's template: { printed }, { fails: true }, or undefined when the run stopped short. */
export async function answerRows(rows, bin = FETTLE_BIN, variables = '') {
  const tasks = rows.map(({ template, vars = {} }, i) => ({
    name: `row ${i}`,
    debug: { msg: template },
    vars,
    ignore_errors: true,
  }));
  const files = { 'site.yml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]) };
  const { stdout } = await runScript(
    { files, script: `${variables} ansible-playbook -i localhost, -c local site.yml` },
    bin,
  );
  const answers = rows.map(() => undefined);
  for (const [, index, body] of stdout.matchAll(/^TASK \[row (\d+)\].*\n([\s\S]*?)(?=^TASK \[row|^PLAY RECAP)/gm)) {
    const json = /^ok: \[localhost\] => (\{[\s\S]*?^\})/m.exec(body)?.[1];
    if (/^fatal: /m.test(body)) answers[index] = { fails: true };
    else if (json) answers[index] = { printed: json.replace(/^\{\s*"msg": |\n */g, '').slice(0, -1) };
  }
  return answers;
}

export const parseRows = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
