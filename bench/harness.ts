import { spawn } from 'node:child_process';
import { chmodSync, closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const SYSTEM_PATH = `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`;

/** A way to run Ansible's commands: `program('playbook')` is its ansible-playbook, `program()` its ansible. */
export const fettle = {
  name: 'fettle',
  program: (command) => fileURLToPath(new URL(`../bin/fettle${command ? `-${command}` : ''}.js`, import.meta.url)),
  env: {},
};

export const ansible = (bin) => ({
  name: 'ansible-core',
  bin,
  program: (command) => join(bin, `ansible${command ? `-${command}` : ''}`),
  env: { ANSIBLE_PIPELINING: 'true', ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3' },
});

/** The reference with Mitogen, whose package `ansible_mitogen` is in `folder`. */
export const withMitogen = (reference, folder) => ({
  ...reference,
  name: 'Mitogen',
  env: {
    ...reference.env,
    ANSIBLE_STRATEGY_PLUGINS: join(folder, 'ansible_mitogen/plugins/strategy'),
    ANSIBLE_STRATEGY: 'mitogen_linear',
    // It counts the start of Python as connecting, which is slow when all hosts share this machine.
    ANSIBLE_TIMEOUT: '120',
  },
});

/** What a scenario is given. It runs as root in a throwaway root, so it may change the system. */
export class Bench {
  fettle = fettle;
  rows = [];

  /** `flags` are those of the command, with full paths. */
  constructor(flags) {
    this.flags = flags;
    this.reference = flags.reference && !flags.alone ? ansible(flags.reference) : undefined;
    this.mitogen = this.reference && flags.mitogen && withMitogen(this.reference, flags.mitogen);
    this.runs = Number(flags.runs);
  }

  /** Whether --rows asks for this row. */
  wants(work) {
    return new RegExp(this.flags.rows ?? '').test(work);
  }

  /** Whether other tools are to be timed for it. */
  compares(work) {
    return !this.flags.alone && new RegExp(this.flags.beside ?? '').test(work);
  }

  /** A new folder holding `files` (path to text). */
  folder(files = {}) {
    const folder = mkdtempSync(join(tmpdir(), 'fettle-bench-'));
    chmodSync(folder, 0o755);
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text, { mode: String(text).startsWith('#!') ? 0o755 : 0o644 });
    }
    return folder;
  }

  /** Wall time and peak memory of one run, which must succeed. Output goes to a file, so nothing waits on a reader. */
  async once(argv, { cwd, env = {} } = {}) {
    const [output, usage] = ['output', 'usage'].map((name) => join(tmpdir(), `fettle-bench-${name}`));
    const descriptor = openSync(output, 'w');
    const options = {
      cwd,
      env: { PATH: SYSTEM_PATH, HOME: process.env.HOME, LANG: 'C.UTF-8', ...env },
      stdio: ['ignore', descriptor, descriptor],
    };
    const started = performance.now();
    const child = spawn('/usr/bin/time', ['-f', '%M', '-o', usage, ...argv], options);
    const rc = await new Promise((resolve, reject) => child.on('exit', resolve).on('error', reject));
    const seconds = (performance.now() - started) / 1000;
    closeSync(descriptor);
    const text = readFileSync(output, 'utf8');
    if (rc !== 0) throw new Error(`${argv.join(' ')} exited with ${rc}:\n${text.slice(-3000)}`);
    return { seconds, megabytes: Number(readFileSync(usage, 'utf8')) / 1024, output: text };
  }

  /** The median run. Anything that takes over five seconds is run once. `before` is called, untimed, before each. */
  async median(argv, { before, ...options } = {}) {
    const runs = [];
    do {
      await before?.();
      runs.push(await this.once(argv, options));
    } while (runs.length < this.runs && runs[0].seconds < 5);
    return medianOf(runs);
  }

  /** `command` is 'playbook', 'inventory' and so on, or '' for ad hoc. Undefined for a tool that is not installed. */
  time(tool, command, args, options = {}) {
    return tool && this.median([tool.program(command), ...args], { ...options, env: { ...tool.env, ...options.env } });
  }

  /** `others` maps the name of each tool or floor to its timing. Those that are undefined were not run. */
  report(work, own, others = {}, note = '') {
    const ratio = ({ seconds }) => (seconds / own.seconds).toFixed(seconds / own.seconds < 10 ? 2 : 0);
    const beside = Object.entries(others).filter(([, timing]) => timing);
    const cells = [
      work,
      `${duration(own)}${own.megabytes ? `, ${Math.round(own.megabytes)} MB` : ''}`,
      [...beside.map(([name, timing]) => `${name} ${duration(timing)} (${ratio(timing)}x)`), note]
        .filter(Boolean)
        .join('; '),
    ];
    console.log(`| ${cells.join(' | ')} |`);
    const seconds = Object.fromEntries(beside.map(([name, timing]) => [name, timing.seconds]));
    this.rows.push({ work, seconds: own.seconds, megabytes: own.megabytes, others: seconds, note });
  }
}

export const medianOf = (runs) => runs.toSorted((a, b) => a.seconds - b.seconds)[runs.length >> 1];

const duration = ({ seconds }) =>
  seconds < 1 ? `${(seconds * 1000).toPrecision(3)} ms` : `${seconds.toPrecision(3)} s`;

export const recapOf = ({ output }) => output.match(/^\S+ +: ok=.*$/gm)?.map((line) => line.replace(/ +/g, ' ').trim());

/** A faster run counts only if it did the same. */
export function assertSame(what, own, other) {
  if (JSON.stringify(own) === JSON.stringify(other)) return;
  throw new Error(`${what} differs:\n${JSON.stringify(own, null, 1)}\n${JSON.stringify(other, null, 1)}`);
}
