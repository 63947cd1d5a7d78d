import { messageOf } from '../diagnostics/diagnostic.ts';
import { withoutInherited } from '../machine/inherited-descriptors.ts';
import type { Channel } from './channel.ts';
import { Unreachable } from './host.ts';
import { keepEnd } from './noise.ts';

export interface ProcessOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Tells a failure of the program itself, such as ssh's exit code 255, from one of the command that it runs. */
  readonly explainExit?: (code: number | null, stderr: string) => Unreachable | undefined;
}

/** A program may leave a helper behind that holds its streams open, as ssh does with ControlPersist. */
const LAST_OUTPUT_MS = 200;

/** A channel to a program on the controller, for connections that are a command line. */
export async function processChannel(argv: readonly string[], options: ProcessOptions = {}): Promise<Channel> {
  const { spawn } = await import('node:child_process');
  const [program = '', ...args] = argv;
  // Its own process group keeps Ctrl-C from reaching it before fettle has stopped its commands in order.
  const stdio = withoutInherited('pipe', 'pipe', 'pipe');
  const child = spawn(program, args, { cwd: options.cwd, env: options.env, detached: true, stdio });
  await new Promise((resolve, reject) => {
    child.on('spawn', resolve).on('error', (error) => reject(cannotStart(program, error)));
  });
  const { stdin, stdout, stderr } = child;
  let said = '';
  stderr.on('data', (chunk: Buffer) => {
    said = keepEnd(said, chunk);
  });
  // A write to a program that has ended is reported through `closed`.
  stdin.on('error', () => {});
  const closed = new Promise<number | null>((resolve) => {
    child.on('close', resolve).on('exit', (code) => setTimeout(resolve, LAST_OUTPUT_MS, code).unref());
  });
  return {
    stdin,
    stdout,
    stderr,
    closed: closed.then((code) => options.explainExit?.(code, said.trim())),
    get exitCode() {
      return child.exitCode ?? undefined;
    },
    destroy() {
      for (const stream of [stdin, stdout, stderr]) stream.destroy();
      child.kill('SIGHUP');
      child.unref();
    },
  };
}

function cannotStart(program: string, error: NodeJS.ErrnoException): Unreachable {
  const reasons: Record<string, string> = {
    ENOENT: 'it is not installed, or not on PATH',
    EMFILE: 'too many files are open; raise the limit with ulimit -n, or lower forks',
  };
  const reason = reasons[error.code ?? ''] ?? messageOf(error);
  return new Unreachable({ code: 'cannot-start', summary: `cannot run ${program} on the controller: ${reason}` });
}
