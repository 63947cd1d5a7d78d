import { NOT_FOUND_RC } from 'fettle/internal';
import { bytesToText, ModuleFailure, type ReadOnlyHost, type Script, sh, Unsupported } from 'fettle/plugin';

export interface Attempt {
  readonly host: string;
  readonly port: number;
  readonly connectSeconds: number;
  /** How long to listen for what the server says first. Zero only connects. */
  readonly listenSeconds: number;
}

const MOST_BYTES = 1 << 20;

/** What the server said; undefined when there was no connection. The controller needs no program for this. */
export async function knockFromController(attempt: Attempt, signal: AbortSignal): Promise<string | undefined> {
  const { connect } = await import('node:net');
  return new Promise((resolve) => {
    let heard: Buffer | undefined;
    const socket = connect({ host: attempt.host, port: attempt.port, signal });
    let timer = setTimeout(() => socket.destroy(), attempt.connectSeconds * 1000);
    socket.on('connect', () => {
      heard = Buffer.alloc(0);
      clearTimeout(timer);
      timer = setTimeout(() => socket.destroy(), attempt.listenSeconds * 1000);
    });
    socket.on('data', (chunk) => {
      heard = Buffer.concat([heard ?? Buffer.alloc(0), chunk]);
      if (heard.length > MOST_BYTES) socket.destroy();
    });
    // A refusal is an answer, and `close` follows it.
    socket.on('error', () => {});
    socket.on('close', () => {
      clearTimeout(timer);
      resolve(heard && bytesToText(heard));
    });
  });
}

const SECOND_TRY = 'second-try';

/** The program never tried the port: it does not know its arguments, or is a bash without /dev/tcp. */
const UNTRIED = /usage|(invalid|illegal|unrecognized) option|can't execute|failed to run|No such file/i;

/** sh cannot open a connection, but bash and nc can. The output starts with a + once there is one. */
export function knockScript(attempt: Attempt): Script {
  const { host: address, port, connectSeconds, listenSeconds } = attempt;
  const listen = listenSeconds > 0 ? sh`timeout ${listenSeconds} cat 0>&3` : sh`:`;
  const inBash = sh`exec 3<>${`/dev/tcp/${address}/${port}`} && printf + && ${listen}`;
  const seconds = Math.ceil(listenSeconds);
  const nc = sh`nc -w ${connectSeconds}`;
  // macOS has no `timeout`.
  const listenWithNc = sh`{ sleep ${seconds} | ${nc} ${address} ${port} & sleep ${seconds}; kill $!; }`;
  // Some builds of BusyBox's nc have no -z.
  const withNc = sh`{ ${nc} -z ${address} ${port} || { echo ${SECOND_TRY} >&2; ${nc} ${address} ${port} -e true; }; } && printf + &&
    ${seconds > 0 ? listenWithNc : sh`:`}`;
  const withBash = sh`timeout ${connectSeconds + listenSeconds} bash -c ${inBash.text}`;
  const limited = (script: Script) => (listenSeconds > 0 ? sh`{ ${script}; } | head -c ${MOST_BYTES}` : script);
  return sh`
    if command -v bash >/dev/null && command -v timeout >/dev/null; then ${limited(withBash)}
    elif command -v nc >/dev/null; then ${limited(withNc)}
    else exit ${NOT_FOUND_RC}; fi
    exit 0`;
}

export async function knockFromHost(attempt: Attempt, host: ReadOnlyHost): Promise<string | undefined> {
  const { rc, stdout: output, stderr } = await host.probe(knockScript(attempt));
  if (rc === NOT_FOUND_RC) throw new Unsupported('wait_for needs bash or nc on the host, to try a port', 'install nc');
  if (output.startsWith('+')) return output.slice(1);
  const complaints = stderr.split(SECOND_TRY);
  if (!complaints.every((complaint) => UNTRIED.test(complaint))) return undefined;
  throw new ModuleFailure(`wait_for cannot try a port on this host: ${complaints[0]?.trim()}`);
}
