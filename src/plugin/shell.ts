/** Speaks to an account's login shell, whose only job is to start a POSIX shell, or PowerShell on Windows. */
export interface ShellPlugin {
  /** One sentence, for `fettle-doc`. */
  readonly doc: string;
  /** Set for a shell of Windows. */
  readonly sessionKind?: 'powershell';
  /** The line that makes the shell run `argv`, and replace itself with that if it can. */
  commandLine(argv: readonly string[]): string;
}

/** One that was written for Ansible. Its command is for `executable`, which `sh` can start under any login shell. */
export interface HostedShell {
  readonly doc: string;
  wrap(executable: string, argv: readonly string[]): Promise<readonly string[]>;
}

/** Makes a value for `ansible_shell_type`. */
export const defineShell = (plugin: ShellPlugin): ShellPlugin => plugin;
