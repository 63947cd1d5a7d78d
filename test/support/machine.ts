import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PINNED_VERSION } from './version.ts';

const BIN = fileURLToPath(new URL('../../bin', import.meta.url));
export const THROWAWAY_ROOT = fileURLToPath(new URL('throwaway-root', import.meta.url));
const ENV = {
  PATH: `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`,
  HOME: '/root',
  LANG: 'C.UTF-8',
  TZ: 'UTC',
  ...PINNED_VERSION,
};

export const builtCommand = (name) => `${BIN}/${name}.js`;

/** A system that may be changed freely, with a loopback network of its own. Paths are as its programs see them. */
export class Machine {
  #children = [];

  /** With no arguments it is the present system, which is right only for code that runs in a throwaway root. */
  constructor(
    readonly enter = [],
    private readonly root = '',
  ) {}

  /**
   * A new throwaway root, which lasts until `stop`. `boot` is silent shell code that runs first. With `ownCgroup`, it
   * and its daemons are in a control group that goes with the machine.
   */
  static async throwaway({ boot = '', ownCgroup = false } = {}) {
    const holder = spawn(THROWAWAY_ROOT, ['sh', '-ec', `${boot}\necho; exec cat`], {
      cwd: '/',
      env: { ...process.env, OWN_CGROUP: ownCgroup ? '1' : '' },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const [greeting] = await Promise.race([once(holder.stdout, 'data'), once(holder.stdout, 'end')]);
    if (!greeting) throw new Error('the throwaway root did not start');
    const childOf = (pid) => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim();
    const init = childOf(childOf(holder.pid));
    const namespaces = ['--mount', '--uts', '--ipc', '--net', '--pid', '--cgroup'];
    const machine = new Machine(['nsenter', '-t', init, ...namespaces, '--root', '--wd'], `/proc/${init}/root`);
    machine.stop = async () => {
      holder.stdin.end();
      await once(holder, 'close');
    };
    return machine;
  }

  async stop() {
    for (const child of this.#children) child.kill();
  }

  /** The same file for this process. */
  path(path) {
    return this.root + path;
  }

  read(path) {
    return readFileSync(this.path(path), 'utf8');
  }

  /** `files` maps paths to text. Those that start with #! are executable. */
  write(files) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(this.path(path)), { recursive: true });
      writeFileSync(this.path(path), text, { mode: String(text.slice(0, 2)) === '#!' ? 0o755 : 0o644 });
    }
  }

  /** The command line that runs `argv` in the machine. A name that starts with "fettle" is a built command. */
  command([program, ...args], cwd = '/') {
    return [...this.enter, 'env', '-C', cwd, /^fettle/.test(program) ? builtCommand(program) : program, ...args];
  }

  /** Gives { rc, stdout, stderr }. */
  execute(argv, { cwd, env, input = '' } = {}) {
    const [program, ...args] = this.command(argv, cwd);
    return new Promise((resolve) => {
      const child = execFile(program, args, { env: { ...ENV, ...env }, maxBuffer: 1 << 28 }, (error, stdout, stderr) =>
        resolve({ rc: error?.code ?? error?.signal ?? 0, stdout, stderr }),
      );
      child.stdin.on('error', () => {}).end(input);
    });
  }

  /** Runs shell code, which must succeed, and gives its output. */
  async sh(code, options) {
    const { rc, stdout, stderr } = await this.execute(['sh', '-ec', code], options);
    if (rc !== 0) throw new Error(`${code}\nexited with ${rc}: ${stderr}${stdout}`);
    return stdout.trim();
  }

  /** Starts a program that ends with the machine at the latest. */
  start(argv, { cwd, env, ...options } = {}) {
    const [program, ...args] = this.command(argv, cwd);
    const child = spawn(program, args, { env: { ...ENV, ...env }, ...options });
    this.#children.push(child);
    return child;
  }
}
