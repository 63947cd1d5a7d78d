/** Speaks to an account's login shell, whose only job is to start a POSIX shell. */
export interface ShellPlugin {
  /** One sentence, for `fettle-doc`. */
  readonly doc: string;
  /** The line that makes the shell replace itself with `argv`. */
  commandLine(argv: readonly string[]): string;
}

/** One that was written for Ansible. Its command is for `executable`, which `sh` can start under any login shell. */
export interface HostedShell {
  readonly doc: string;
  wrap(executable: string, argv: readonly string[]): Promise<readonly string[]>;
}

/** Makes a value for `ansible_shell_type`. */
export const defineShell = (plugin: ShellPlugin): ShellPlugin => plugin;
