import type { DeviceLine, FileTransfer, SendOptions, SessionUse } from 'fettle/internal';
import { ModuleFailure } from 'fettle/plugin';
import type { Device } from './device.ts';
import type { Patience } from './dialogue.ts';
import type { Manners } from './manners.ts';

/** A device's command line, for one call of a module. Its first command makes the device ready for the task. */
export class Line implements DeviceLine {
  commandTimeout: number;
  isLive = false;
  #ready: Promise<void> | undefined;

  constructor(
    readonly device: Device,
    readonly use: SessionUse,
    readonly manners: Manners,
  ) {
    this.commandTimeout = manners.commandTimeout;
  }

  get prompt(): string {
    return this.device.dialogue?.prompt ?? '';
  }

  get isLoggedIn(): boolean {
    return this.device.dialogue?.isOver === false;
  }

  get options(): DeviceLine['options'] {
    const { address, port = 22, user, password, privateKeyFile } = this.device.destination;
    return {
      host: address,
      port,
      remote_user: user,
      password,
      private_key_file: privateKeyFile,
      network_os: this.device.networkOs,
      become: this.use.become !== undefined,
      persistent_command_timeout: this.commandTimeout,
      persistent_connect_timeout: this.manners.connectTimeout,
    };
  }

  get patience(): Patience {
    const { manners, use, device } = this;
    return {
      ...manners,
      clean: device.terminal.clean,
      onLines: this.isLive && use.onOutput ? (text) => use.onOutput?.('stdout', text) : undefined,
      signal: use.signal,
      seconds: this.commandTimeout,
      timer: 'command',
    };
  }

  /** Only once: after a loss, the rest of a module's commands would arrive in the wrong mode. */
  logIn(): Promise<void> {
    this.#ready ??= this.device.prepare(this.asItIs());
    return this.#ready;
  }

  async logOut(): Promise<void> {
    this.#ready = undefined;
    await this.device.logOut();
  }

  /** The line that the terminal plugin gets, to make the device ready with. */
  asItIs(): Line {
    const line = new Line(this.device, this.use, this.manners);
    line.#ready = Promise.resolve();
    return line;
  }

  send(command: string, options: SendOptions = {}): Promise<string> {
    return this.#exchange(command, options);
  }

  receive(options: SendOptions = {}): Promise<string> {
    return this.#exchange(undefined, options);
  }

  transfer(file: FileTransfer): Promise<void> {
    return this.device.ways.transfer(this, file);
  }

  async #exchange(command: string | undefined, options: SendOptions): Promise<string> {
    await this.logIn();
    const { dialogue } = this.device;
    if (!dialogue) throw new ModuleFailure('the connection to the device was closed');
    if (!options.sendOnly) this.use.onRoundTrip();
    const { patience } = this;
    const [prompts, errors] = [
      patience.prompts.concat(options.prompts ?? []),
      patience.errors.concat(options.errors ?? []),
    ];
    return dialogue.exchange(command, options, { ...patience, prompts, errors });
  }
}
