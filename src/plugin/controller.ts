import type { SettingState } from '../config/describe.ts';
import type { Settings } from '../config/settings.ts';
import type { Report, SourceFile } from '../diagnostics/diagnostic.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Value } from '../values/value.ts';

/** The project's files on the controller. Vault-encrypted ones are decrypted; each is read and parsed once. */
export interface ProjectFiles {
  readBytes(path: string): Buffer;
  /** As text, for rendering or parsing. */
  readSource(path: string): SourceFile;
  /** YAML or JSON that the project's authors wrote, so its templates are live. An empty file gives null. */
  readData(path: string): Value;
  /** Whether the file is a vault, so that it cannot be streamed as it lies on disk. */
  isEncrypted(path: string): boolean;
  /** Whether the project's authors wrote exactly this string. Only then may rendered text be evaluated. */
  isAuthored(text: string): boolean;
}

/** Asks the person running fettle. */
export interface Terminal {
  readonly interactive: boolean;
  /** One line of input, from standard input when that is not `interactive`; undefined when there is none. */
  ask(prompt: string, options?: { hidden?: boolean; signal?: AbortSignal }): Promise<string | undefined>;
  /** Awaits `waiting`. Meanwhile Ctrl-C asks whether to go on at once or to end the run. */
  skippable?(waiting: Promise<void>): Promise<void>;
}

/** What every plugin can use of the controller. */
export interface Controller {
  readonly settings: Settings;
  readonly files: ProjectFiles;
  readonly secrets: Secrets;
  readonly terminal: Terminal;
  readonly report: Report;
  /** The options of a Python plugin, with their values from the environment and ansible.cfg. */
  pluginSettings(kind: string, name: string): Promise<ReadonlyMap<string, SettingState> | undefined>;
  /** Shows a message at `verbosity` times -v and above. */
  log(verbosity: number, message: string, host?: string): void;
}
