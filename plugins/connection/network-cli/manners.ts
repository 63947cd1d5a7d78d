import { type HostVariables, type Pattern, questionsOf, type Settings, type TerminalPlugin } from 'fettle/internal';
import { compileRegex, FettleError, isDict, isList, repr, str, type Value } from 'fettle/plugin';

const REACTIONS = ['fail', 'warn', 'ignore'];
const FLAGS = { ignoreCase: 'I', multiline: 'M', dotAll: 'S', verbose: 'X', ascii: 'A' };

const badVariable = (name: string, expected: string, value: Value) =>
  new FettleError({ code: 'bad-host-variable', summary: `${name} must be ${expected}, not ${repr(value)}` });

/** What may differ between the tasks that share a login. */
export function mannersOf(variables: HostVariables, terminal: TerminalPlugin, settings: Settings) {
  const listed = (name: string) => [variables.values([name]).get(name) ?? []].flat();
  const patterns = (name: string) => {
    const entries = listed(name);
    return entries.length > 0 ? entries.map((entry) => patternOf(name, entry)) : undefined;
  };
  const reaction = (name: string) => {
    const value = variables.text(name) ?? 'fail';
    if (!REACTIONS.includes(value)) throw badVariable(name, `one of ${REACTIONS.join(', ')}`, value);
    return value;
  };
  const seconds = (name: string, configured: number) => {
    const value = variables.integer(name) ?? configured;
    if (value <= 0) throw badVariable(name, 'above 0', value);
    return value;
  };
  const silence = variables.text('ansible_buffer_read_timeout') ?? settings.persistentBufferReadTimeout;
  if (silence !== undefined && !(Number(silence) >= 0))
    throw badVariable('ansible_buffer_read_timeout', 'a number', silence);
  const asked = listed('ansible_terminal_initial_prompt').map(str);
  const ownGreeting = asked.length > 0 && {
    questions: questionsOf(asked, listed('ansible_terminal_initial_answer').map(str)),
    answersAll: variables.flag('ansible_terminal_initial_prompt_checkall'),
    newline: variables.flag('ansible_terminal_initial_prompt_newline'),
  };
  return {
    prompts: patterns('ansible_terminal_stdout_re') ?? terminal.prompts,
    errors: patterns('ansible_terminal_stderr_re') ?? terminal.errors,
    greeting: ownGreeting || terminal.greeting || {},
    commandTimeout: seconds('ansible_command_timeout', settings.persistentCommandTimeout),
    connectTimeout: seconds(
      'ansible_connect_timeout',
      variables.integer('ansible_paramiko_timeout') ?? settings.persistentConnectTimeout,
    ),
    retries: variables.integer('ansible_network_cli_retries') ?? settings.networkCliRetries,
    silenceMs: silence === undefined ? undefined : Number(silence) * 1000,
    onBecomeError: reaction('ansible_network_become_errors'),
    onTerminalError: reaction('ansible_network_terminal_errors'),
  };
}

export type Manners = ReturnType<typeof mannersOf>;

function patternOf(name: string, entry: Value): Pattern {
  const pattern = isDict(entry) ? entry.get('pattern') : undefined;
  if (!isDict(entry) || !pattern || isList(pattern)) throw badVariable(name, 'a list of dicts with a pattern', entry);
  const flags = str(entry.get('flags') ?? '').match(/[\w.]+/g) ?? [];
  const named = flags.map((flag) => {
    const spellings = ([long, short]: [string, string]) => [`re.${long.toUpperCase()}`, `re.${short}`];
    const [known] = Object.entries(FLAGS).find((names) => spellings(names).includes(flag)) ?? [];
    if (!known) throw badVariable(`a flag of ${name}`, "one of Python's, such as re.I", flag);
    return [known, true];
  });
  return compileRegex(str(pattern), Object.fromEntries(named));
}
