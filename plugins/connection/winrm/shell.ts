import { setTimeout as sleep } from 'node:timers/promises';
import type { XmlElement } from '@rgrove/parse-xml';
import { escapeXml } from 'fettle/internal';
import {
  ENVELOPE_SIZE,
  Fault,
  FaultNumber,
  findAll,
  newMessageId,
  type Operation,
  readEnvelope,
  SHELL,
  textOf,
  writeEnvelope,
} from './envelopes.ts';
import { notUnderstood } from './errors.ts';
import type { Lane, Service } from './lane.ts';

export interface Output {
  readonly stdout: Buffer;
  readonly stderr: Buffer;
  /** Set once the command has ended, and this is the last of its output. */
  readonly exitCode?: number;
}

const UTF8_CODE_PAGE = '65001';
/** A Send lasts until the command reads. One that times out may or may not have arrived, so it is the link's end. */
const LEAST_SEND_SECONDS = 60;
/** Enough for an envelope's own text, apart from the address, and for its sealing. */
const ENVELOPE_OVERHEAD = 3072;
const BUSY_PAUSES_MS = [250, 1000, 5000, 5000];

const isFault = (error: unknown, ...numbers: number[]) => error instanceof Fault && numbers.includes(error.number);

/**
 * A shell on the host, with one command in it. Windows counts a shell's commands against the user's quota until the
 * shell is deleted, and a new shell is a fresh login, so none is used for a second command.
 */
export class RemoteShell {
  /** The most bytes that one `send` takes. */
  readonly largestInput: number;
  #id?: string;
  #commandId?: string;
  #control: Lane;
  /** A Receive is nearly always waiting, so it has a lane of its own. */
  #polling: Lane;
  #last: Promise<unknown> = Promise.resolve();

  constructor(private readonly service: Service) {
    this.largestInput = Math.floor((ENVELOPE_SIZE - ENVELOPE_OVERHEAD - escapeXml(service.url).length) / 4) * 3;
    this.#control = service.openLane();
    this.#polling = service.openLane();
  }

  get exists(): boolean {
    return this.#id !== undefined;
  }

  async create(): Promise<void> {
    const streams = '<rsp:InputStreams>stdin</rsp:InputStreams><rsp:OutputStreams>stdout stderr</rsp:OutputStreams>';
    const options = { WINRS_NOPROFILE: 'FALSE', WINRS_CODEPAGE: UTF8_CODE_PAGE };
    const answer = await this.#inTurn({ action: 'Create', options, body: `<rsp:Shell>${streams}</rsp:Shell>` });
    this.#id = findAll(answer, 'Selector').find(({ attributes }) => attributes.Name === 'ShellId')?.text;
    if (!this.#id) throw notUnderstood('it names no shell');
  }

  /** cmd.exe reads the line. */
  async start(line: string): Promise<void> {
    const options = { WINRS_CONSOLEMODE_STDIN: 'FALSE', WINRS_SKIP_CMD_SHELL: 'FALSE' };
    const body = `<rsp:CommandLine><rsp:Command>${escapeXml(line)}</rsp:Command></rsp:CommandLine>`;
    const id = textOf(await this.#inTurn({ action: 'Command', options, body }), 'CommandId');
    if (!id) throw notUnderstood('it names no command');
    this.#commandId = escapeXml(id);
  }

  send(data: Buffer): Promise<void> {
    return this.#send(data, { isLast: false });
  }

  endInput(): Promise<void> {
    return this.#send(Buffer.alloc(0), { isLast: true });
  }

  /** As with a pipe, input to a command that has stopped reading is dropped. */
  async #send(data: Buffer, { isLast }: { isLast: boolean }): Promise<void> {
    const lane = this.#control;
    const attributes = `Name="stdin" CommandId="${this.#commandId}"${isLast ? ' End="true"' : ''}`;
    const body = `<rsp:Send><rsp:Stream ${attributes}>${data.toString('base64')}</rsp:Stream></rsp:Send>`;
    const seconds = Math.max(this.service.operationTimeout, LEAST_SEND_SECONDS);
    for (const pause of [...BUSY_PAUSES_MS, undefined]) {
      try {
        await this.#inTurn({ action: 'Send', body }, seconds, lane);
        return;
      } catch (error) {
        if (isFault(error, FaultNumber.pipeEnded, FaultNumber.pipeClosing)) return;
        // The service says that it took none of the input, since it is still writing what came before.
        if (!isFault(error, FaultNumber.busy) || pause === undefined) throw error;
        await sleep(pause);
      }
    }
  }

  /** What the command has written, which is nothing if it stays silent for `seconds`. */
  async receive(seconds = this.service.operationTimeout): Promise<Output> {
    const wanted = `<rsp:DesiredStream CommandId="${this.#commandId}">stdout stderr</rsp:DesiredStream>`;
    const operation: Operation = { action: 'Receive', body: `<rsp:Receive>${wanted}</rsp:Receive>` };
    const answer = await this.#ask(this.#polling, operation, seconds).catch((error) =>
      isFault(error, FaultNumber.timedOut) ? undefined : Promise.reject(error),
    );
    const all = (name: string) => (answer ? findAll(answer, name) : []);
    const stream = (name: string) =>
      Buffer.concat(
        all('Stream').flatMap((part) => (part.attributes.Name === name ? Buffer.from(part.text, 'base64') : [])),
      );
    const done = all('CommandState').find(({ attributes }) => attributes.State === `${SHELL}/CommandState/Done`);
    return {
      stdout: stream('stdout'),
      stderr: stream('stderr'),
      exitCode: done && Number(textOf(done, 'ExitCode') ?? -1),
    };
  }

  /** Windows ends whatever still runs in the shell. */
  async delete(): Promise<void> {
    if (!this.exists) return;
    if (this.#commandId) {
      const code = `<rsp:Code>${SHELL}/signal/terminate</rsp:Code>`;
      const body = `<rsp:Signal CommandId="${this.#commandId}">${code}</rsp:Signal>`;
      // The command may be gone already.
      await this.#inTurn({ action: 'Signal', body }).catch((error) => error instanceof Fault || Promise.reject(error));
    }
    await this.#inTurn({ action: 'Delete' });
  }

  /** Fails whatever is under way, and all that follows. The shell stays on the host. */
  close(): void {
    this.#control.close();
    this.#polling.close();
  }

  /** Fails whatever is under way. The next operation connects again. */
  hangUp(): void {
    this.close();
    this.#control = this.service.openLane();
    this.#polling = this.service.openLane();
  }

  #inTurn(operation: Operation, seconds = this.service.operationTimeout, lane = this.#control): Promise<XmlElement> {
    const answer = this.#last.then(() => this.#ask(lane, operation, seconds));
    this.#last = answer.catch(() => {});
    return answer;
  }

  async #ask(lane: Lane, operation: Operation, seconds: number): Promise<XmlElement> {
    const { url, readTimeout, operationTimeout } = this.service;
    const messageId = newMessageId();
    const envelope = writeEnvelope({ ...operation, shellId: this.#id }, url, messageId, seconds);
    return readEnvelope(await lane.exchange(envelope, seconds + readTimeout - operationTimeout), messageId);
  }
}
