import type { Settings } from '../config/settings.ts';
import { shellSplit, writtenWords } from '../formats/shlex.ts';
import type { ConnectionKeywords } from '../playbook/keywords.ts';
import type { BecomePlugin, HostedBecome } from '../plugin/become.ts';
import type { HostVariables } from '../plugin/host-variables.ts';
import { ModuleFailure } from '../plugin/module.ts';
import type { ShellPlugin } from '../plugin/shell.ts';
import type { Become, Escalation } from '../session/login.ts';
import { quote } from '../session/script.ts';

/** In Ansible `become_exe` and `become_flags` are shell code: `PATH=$PATH`, `~/bin/sudo`, `LANG=C sudo`, `cd /; sudo`. */
const NEEDS_A_SHELL = /[$`~;&|<>]|^\s*\w+=/;

type Escalate = (argv: readonly string[], promptText: string) => Escalation;

/** A become plugin with what the settings say about it. */
export interface BecomeMethod {
  readonly name: string;
  readonly plugin: BecomePlugin | HostedBecome;
  readonly configured: { user?: string; exe?: string; flags?: string; password?: string };
}

/** The method's own keys, such as ANSIBLE_SUDO_FLAGS, beat the general ones but not the command line. */
export function configureMethod(name: string, plugin: BecomeMethod['plugin'], settings: Settings): BecomeMethod {
  const { config } = settings;
  const read = (setting: 'becomeUser' | 'becomeExe' | 'becomeFlags' | 'becomePass', suffix: string, key: string) => {
    const env = [`ANSIBLE_${name.toUpperCase()}_${suffix}`];
    const own = config.resolve({ type: 'str', env, ini: [`${name}_become_plugin.${key}`] });
    const general = config.origins.get(setting)?.from;
    const wins = own.origin.from === 'env' ? general !== 'flag' : general === 'default' || general === 'file';
    return wins && typeof own.value === 'string' ? own.value : settings[setting];
  };
  const configured = {
    user: read('becomeUser', 'USER', 'user'),
    exe: read('becomeExe', 'EXE', 'executable'),
    flags: read('becomeFlags', 'FLAGS', 'flags'),
    password: read('becomePass', 'PASS', 'password'),
  };
  return { name, plugin, configured };
}

export interface BecomeSources {
  readonly variables: HostVariables;
  readonly keywords: ConnectionKeywords;
  readonly settings: Settings;
  readonly shell: ShellPlugin;
  /** From the prompt or the password file. */
  readonly password?: string;
}

export function becomeOptions({ name, configured }: BecomeMethod, sources: Omit<BecomeSources, 'settings' | 'shell'>) {
  const { variables, keywords } = sources;
  const text = (option: string) => variables.text(`ansible_become_${option}`, `ansible_${name}_${option}`);
  const user = (text('user') ?? keywords.become_user) || configured.user;
  const exe = text('exe') ?? keywords.become_exe ?? configured.exe;
  const flags = text('flags') ?? keywords.become_flags ?? configured.flags;
  const given = variables.secret('ansible_become_password', 'ansible_become_pass', `ansible_${name}_pass`);
  const password = (given ?? sources.password ?? configured.password) || undefined;
  return { user, exe, flags, password };
}

export function resolveBecome(method: BecomeMethod, sources: BecomeSources): Become {
  const { name, plugin } = method;
  const { variables, keywords, settings, shell } = sources;
  const { user = 'root', exe, flags, password } = becomeOptions(method, sources);
  if ('prepareHosted' in plugin) {
    const flag = (name: 'becomeUser' | 'becomeExe' | 'becomeFlags') =>
      settings.config.origins.get(name)?.from === 'flag' ? settings[name] : undefined;
    const hosted = plugin.prepareHosted(variables, {
      become_user: keywords.become_user ?? flag('becomeUser'),
      become_exe: keywords.become_exe ?? flag('becomeExe'),
      become_flags: keywords.become_flags ?? flag('becomeFlags'),
      become_pass: password,
    });
    return { method: name, password, ...hosted };
  }
  const isCode = [exe, flags].some((text) => text && NEEDS_A_SHELL.test(text));
  const wordsOf = isCode ? writtenWords : shellSplit;
  const words = { exe: exe ? wordsOf(exe) : undefined, flags: flags === undefined ? undefined : wordsOf(flags) };
  const direct = plugin.prepare({
    user,
    ...words,
    hasPassword: password !== undefined,
    variables,
    settings,
    commandLine: (argv) => shell.commandLine(argv),
  });
  const escalate = isCode ? throughShell(direct, [...(words.exe ?? []), ...(words.flags ?? [])]) : direct;
  const { needsTerminal, needsPassword, wrongPassword, limitsTime } = plugin;
  const { argv, onTerminal } = escalate([''], '');
  const key = [...argv, password].join('\0');
  return {
    key,
    onTerminal,
    method: name,
    user,
    password,
    escalate,
    needsTerminal,
    needsPassword,
    wrongPassword,
    limitsTime,
  };
}

/** On a remote host Ansible takes an unknown user or a missing sudo for the module's failure, which `failed_when` may judge. */
export const remoteRefusal = (summary: string, said: string): Error =>
  new ModuleFailure(summary, { rc: /not found/.test(said) ? 127 : 1, module_stdout: '', module_stderr: said });

/** Has a shell on the host expand the words that are `code`, once each. Any other word, such as the user, stays text. */
function throughShell(escalate: Escalate, code: readonly string[]): Escalate {
  return (command, promptText) => {
    const { argv, prompt, onTerminal } = escalate(command, promptText);
    const unused = [...code];
    const written = (word: string) => {
      if (!unused.includes(word)) return quote(word);
      unused.splice(unused.indexOf(word), 1);
      return word;
    };
    const line = argv.map(written).join(' ');
    const isOneCommand = !code.some((word) => /[;&|]/.test(word));
    // Only on a terminal can a session do without its standard error.
    const redirects = code.some((word) => word.startsWith('2>'));
    const start = isOneCommand ? `exec env ${line}` : line;
    return { argv: ['/bin/sh', '-c', start], prompt, onTerminal: onTerminal || redirects };
  };
}
