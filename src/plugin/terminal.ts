/** A RegExp without the `g` and `y` flags, or what `compileRegex` gives. */
export interface Pattern {
  test(text: string): boolean;
}

/** What a device may ask before it shows its prompt again. */
export interface Asking {
  /** The first that is asked is answered, and no other. */
  readonly questions?: readonly { readonly prompt: Pattern; readonly answer: string }[];
  /** Each question is answered, in the order given. */
  readonly answersAll?: boolean;
  /** With `false`, Return is not pressed after an answer. */
  readonly newline?: boolean;
  /** Being asked again means that the answer was wrong, as with a password. */
  readonly failsIfAskedAgain?: boolean;
}

export interface SendOptions extends Asking {
  /** The device's response is not waited for. */
  readonly sendOnly?: boolean;
  /** The output ends with the prompt. */
  readonly keepsPrompt?: boolean;
  /** For this command, in addition to the plugin's. */
  readonly prompts?: readonly Pattern[];
  readonly errors?: readonly Pattern[];
}

/** The command line of a network device. */
export interface CommandLine {
  /** The line that the device last prompted with. */
  readonly prompt: string;
  /** Gives the output without the echo and the prompt. Throws ModuleFailure if it holds an error, or does not come. */
  send(command: string, options?: SendOptions): Promise<string>;
}

/** What `network_cli` has to know of one kind of device. */
export interface TerminalPlugin {
  /** One sentence, for `fettle-doc`. */
  readonly doc: string;
  /** Each is tried on the end of the output, so it should end with `$`. */
  readonly prompts: readonly Pattern[];
  /** Each is tried on the whole output of a command. */
  readonly errors: readonly Pattern[];
  /** What is asked at login, before the first prompt. */
  readonly greeting?: Asking;
  /** Takes out the device's own noise. Escape sequences and backspaces are dealt with afterwards. */
  clean?(text: string): string;
  /** Called after each login and any `become`, to turn paging off for example. */
  open?(line: CommandLine): Promise<unknown>;
  /** Called before a task with `become`, unless the last one had it too. It throws if that fails. */
  become?(line: CommandLine, password: string | undefined): Promise<unknown>;
  unbecome?(line: CommandLine): Promise<unknown>;
  /** Called before a task if an earlier one has left the device at another prompt than it found. */
  leaveConfiguration?(line: CommandLine): Promise<unknown>;
  /** Called before logging out. */
  close?(line: CommandLine): Promise<unknown>;
  /** The commands for `cli_config`, on a device whose configuration is indented and takes effect line by line. */
  readonly configuration?: { readonly show: string; readonly enter: string; readonly leave: string };
}

/** Makes a value for `ansible_network_os`. */
export const defineTerminal = (plugin: TerminalPlugin): TerminalPlugin => plugin;
