import { bytesToText } from '../text/bytes.ts';
import { Exchange, Output, type Wire } from './exchange.ts';
import type { Platform } from './host.ts';
import { keepEnd } from './noise.ts';

export interface Greeting {
  /** Of the session's shell. */
  readonly pid: number;
  readonly platform: Platform;
}

/** The first exchange of a session. It discards what login scripts printed, and learns the platform. */
export class HelloExchange extends Exchange<Greeting> {
  readonly request: string;
  readonly exclusive = false;
  /** What came before the session began. */
  noise = '';
  begun = false;
  readonly #output = new Output();
  readonly #sections: string[] = [];

  constructor(private readonly terminal: boolean) {
    super();
    this.request = terminal ? '_f_terminal=1; _f_hello' : '_f_terminal=; _f_mark B >&9; _f_hello';
    if (terminal) return;
    this.errorListener = {
      data: (chunk) => {
        this.noise = keepEnd(this.noise, chunk);
      },
      marker: () => {
        this.errorListener = undefined;
      },
    };
  }

  data(chunk: Buffer): void {
    if (this.begun) this.#output.add(chunk);
    else this.noise = keepEnd(this.noise, chunk);
  }

  marker(kind: string, _value: string, wire: Wire): void {
    if (kind === 'B') this.begun = true;
    else if (this.#sections.length < 3) this.#sections.push(bytesToText(this.#output.take()));
    if (kind !== 'E') return;
    this.resolve(parseGreeting(this.#sections, this.terminal));
    wire.finish();
  }

  override fail(error: unknown): void {
    this.#output.take();
    super.fail(error);
  }
}

function parseGreeting(
  [shell = '', system = '', environment = '']: readonly string[],
  isOnTerminal: boolean,
): Greeting {
  const [pid, umask = '', ...cwd] = shell.slice(0, -1).split('\n');
  const [kernel = '', uid, gid, feature] = system.split('\n', 4);
  const platform: Platform = {
    kernel,
    tools: toolsOf(kernel, system),
    selinux: feature === 'selinux',
    uid: Number(uid),
    gid: Number(gid),
    umask: Number.parseInt(umask, 8),
    cwd: cwd.join('\n'),
    isOnTerminal,
    env: parseEnvironment(environment),
  };
  return { pid: Number(pid), platform };
}

/** From what `stat --version` said. The BSDs' stat answers with its usage, on Linux too; BusyBox may lack a stat. */
function toolsOf(kernel: string, answer: string): Platform['tools'] {
  if (answer.includes('coreutils')) return 'gnu';
  if (answer.includes('[-f format')) return 'bsd';
  return kernel === 'Linux' || answer.includes('BusyBox') ? 'busybox' : 'bsd';
}

/** From `env -0`, or from plain `env` where that is all there is. */
function parseEnvironment(text: string): Map<string, string> {
  const entries = text.slice(0, -1).split(text.endsWith('\0') ? '\0' : /\n(?=\w+=)/);
  const variables = new Map<string, string>();
  for (const entry of entries) {
    const equals = entry.indexOf('=');
    if (equals > 0) variables.set(entry.slice(0, equals), entry.slice(equals + 1));
  }
  return variables;
}
