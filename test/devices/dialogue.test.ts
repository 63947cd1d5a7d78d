// The command line of a scripted device, over a link that cuts its output at random bytes or breaks.
import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Device } from '../../plugins/connection/network-cli/device.ts';
import generic from '../../plugins/terminal/generic.ts';
import { HostVariables } from '../../src/plugin/host-variables.ts';
import { LOGIN, ScriptedDevice } from '../support/network/scripted-device.ts';

const SEEDED = { seed: 21, numRuns: 40 };
const settings = { persistentCommandTimeout: 600, persistentConnectTimeout: 600, networkCliRetries: 0 };
const LONG = Array.from({ length: 60 }, (_, index) => `line ${index} größe 路由 uplink->`);

const commands = {
  long: LONG.join('\n'),
  coloured: '\x1b[1;31mred\x1b[0m \x1b]0;title\x07and\x1b[K plaix\bn',
  lookalikes: 'r2#\n  neighbour>\n#####\nr1 is up#',
  'describe % Invalid things': '',
  erase: () => ({
    ask: 'Erase? [confirm]',
    onAnswer: () => ({ ask: 'Really? ', onAnswer: (answer) => `said ${answer}` }),
  }),
};

/** `sizes` are those of the pieces, over and over. The first login breaks after `breaksAfter` bytes. */
function connect(scripted, { sizes = [1 << 20], breaksAfter = Number.POSITIVE_INFINITY } = {}) {
  let [piece, left] = [0, breaksAfter];
  async function dial() {
    const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
    let [queue, hangUp] = [Buffer.alloc(0), undefined];
    const closed = new Promise((resolve) => {
      hangUp = () => resolve(void stdin.destroy());
    });
    const pump = () => {
      if (stdout.writableEnded) return;
      const size = Math.min(sizes[piece++ % sizes.length], left, queue.length);
      stdout.write(queue.subarray(0, size));
      [queue, left] = [queue.subarray(size), left - size];
      if (left > 0) return queue.length > 0 && setImmediate(pump);
      left = Number.POSITIVE_INFINITY;
      stdout.end();
      hangUp();
    };
    const write = (text) => {
      if (queue.length === 0 && text) setImmediate(pump);
      queue = Buffer.concat([queue, Buffer.from(text)]);
    };
    stdin
      .setEncoding('utf8')
      .on('error', () => {})
      .on('data', scripted.attach({ write, hangUp }));
    return { stdin, stdout, stderr, closed, destroy: hangUp };
  }
  const warnings = [];
  const device = new Device(
    { networkOs: 'generic' },
    generic,
    { dial },
    { settings, report: (one) => warnings.push(one) },
  );
  let count = 0;
  const task = (work, { variables = {}, name = `task ${count++}`, ...use } = {}) => {
    const host = new HostVariables({ variable: (name) => variables[name] }, { add() {} });
    const read = async (reading) => reading(host);
    return device
      .forTask({ task: name, signal: new AbortController().signal, read, onRoundTrip() {}, ...use })
      .hold(work);
  };
  return { task, warnings, send: (command, options, use) => task((line) => line.send(command, options), use) };
}

const enable = { become: { password: LOGIN.enablePassword } };
const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 90 })), { minLength: 1 });

test('output that is cut at any bytes reads the same', async () => {
  const reads = async (sizes) => {
    const scripted = new ScriptedDevice('ios', { commands });
    const { send } = connect(scripted, { sizes });
    const questions = ['confirm', 'Really\\? '].map((text) => ({ prompt: new RegExp(`${text}\\]?$`), answer: 'y' }));
    expect(await send('long')).toBe(LONG.join('\n'));
    expect(await send('coloured')).toBe('red and plain');
    expect(await send('lookalikes')).toBe(commands.lookalikes);
    expect(await send('describe % Invalid things')).toBe('');
    await expect(send('nonsense')).rejects.toThrow("nonsense\r\n% Invalid input detected at '^' marker.\r\nr1>");
    expect(await send('erase', { questions, answersAll: true })).toBe('Erase? [confirm]y\nReally? y\nsaid y');
    expect(await send('show privilege', {}, enable)).toBe('Current privilege level is 15');
    expect(scripted.received).toEqual([
      ...['(login)', 'long', 'coloured', 'lookalikes', 'describe % Invalid things', 'nonsense', 'erase', 'y', 'y'],
      ...['enable', LOGIN.enablePassword, 'show privilege'],
    ]);
  };
  await Promise.all([[1], ...fc.sample(sizes, SEEDED)].map(reads));
});

test('when the link drops at any byte, no command is sent twice, cut short, or in the wrong mode', async () => {
  const sent = ['configure terminal', 'interface Ethernet2', 'description new', 'end', 'show version'];
  const whole = await connect(new ScriptedDevice()).send('show version');
  const drops = fc.sample(fc.tuple(sizes, fc.integer({ min: 1, max: 380 })), SEEDED);
  const reached = await Promise.all(
    drops.map(async ([sizes, breaksAfter]) => {
      const scripted = new ScriptedDevice();
      const { task, send } = connect(scripted, { sizes, breaksAfter });
      // Like a module that ignores errors.
      const outcomes = await task(async (line) => {
        const seen = [];
        for (const command of sent) seen.push(await line.send(command).catch((error) => error));
        return seen;
      }, enable);
      const firstLogin = scripted.received.filter((line) => sent.includes(line));
      expect(scripted.received.filter((line) => line === '(login)')).toHaveLength(1);
      expect(firstLogin).toEqual(sent.slice(0, firstLogin.length));
      expect(outcomes.at(-1)).toBeInstanceOf(Error);
      expect(await send('show version')).toBe(whole);
      return firstLogin.length;
    }),
  );
  expect(new Set(reached).size).toBeGreaterThan(4);
});

test('a device that does not echo loses no line, not even one that repeats the command', async () => {
  const scripted = new ScriptedDevice('ios', { echoes: false, commands: { history: 'first\nhistory\nlast' } });
  const { send } = connect(scripted, { sizes: [3] });
  expect(await send('history')).toBe('first\nhistory\nlast');
  await expect(send('nonsense')).rejects.toThrow('Invalid input');
});

test('the output of a command that was not waited for does not become that of the next', async () => {
  const { send } = connect(new ScriptedDevice(), { sizes: [5] });
  await send('show privilege');
  await send('show version', { sendOnly: true });
  expect(await send('show privilege')).toBe('Current privilege level is 1');
});

test('a prompt that comes late is not taken for the end of the next command', async () => {
  const scripted = new ScriptedDevice();
  const attach = scripted.attach.bind(scripted);
  // It writes a second prompt as the next command is on its way, and that takes long to arrive.
  scripted.attach = (link) => {
    const type = attach(link);
    return (text) => (text.startsWith('show') ? [link.write('\r\nr1>'), setTimeout(type, 300, text)] : type(text));
  };
  const { send } = connect(scripted);
  await send('terminal length 0');
  expect(await send('show privilege')).toBe('Current privilege level is 1');
});

test("a loop's items stay in the mode that one entered, and the next task leaves it", async () => {
  const scripted = new ScriptedDevice();
  const { send } = connect(scripted);
  for (const item of ['configure terminal', 'hostname r1']) await send(item, {}, { ...enable, name: 'loop' });
  await send('show privilege');
  expect(scripted.received.slice(3)).toEqual(['configure terminal', 'hostname r1', 'end', 'disable', 'show privilege']);
});

test("a loop's later items are not sent once its mode is lost", async () => {
  const scripted = new ScriptedDevice('ios', { commands: { drop: ({ hangUp }) => void hangUp() } });
  const { send } = connect(scripted);
  const item = (command) => send(command, {}, { ...enable, name: 'loop' });
  await item('configure terminal');
  await expect(item('drop')).rejects.toThrow('closed the connection');
  await expect(item('reload')).rejects.toThrow('the login was lost in a mode that this loop had entered');
  expect(scripted.received.at(-1)).toBe('drop');
});

test("a loop's later items are not sent when the link drops between two of them", async () => {
  let hangUp;
  const scripted = new ScriptedDevice();
  const attach = scripted.attach.bind(scripted);
  scripted.attach = (link) => {
    hangUp = link.hangUp;
    return attach(link);
  };
  const { send } = connect(scripted);
  const item = (command) => send(command, {}, { ...enable, name: 'loop' });
  await item('configure terminal');
  hangUp();
  await nextTurn();
  await expect(item('reload')).rejects.toThrow('the login was lost in a mode that this loop had entered');
  expect(scripted.received.at(-1)).toBe('configure terminal');
});

test('an item or a retry does not start in the mode that the last one entered and failed in', async () => {
  const scripted = new ScriptedDevice();
  const { task, send } = connect(scripted);
  const use = { ...enable, name: 'loop' };
  const configure = (line) => line.send('configure terminal').then(() => line.send('nonsense'));
  await expect(task(configure, use)).rejects.toThrow('Invalid input');
  await send('show privilege', {}, use);
  expect(scripted.received.slice(3)).toEqual(['configure terminal', 'nonsense', 'end', 'show privilege']);
});

test('tasks that are delegated to one device take turns', async () => {
  const scripted = new ScriptedDevice();
  const { task } = connect(scripted, { sizes: [7] });
  const lines = (name) => ['configure terminal', `interface ${name}`, 'mtu 9000', 'end'];
  const configure = (name) =>
    task(async (line) => {
      for (const command of lines(name)) await line.send(command);
    }, enable);
  await Promise.all(['A', 'B'].map(configure));
  expect(scripted.received.slice(3)).toEqual([...lines('A'), ...lines('B')]);
});

test('a wrong enable password is sent once, and can be tolerated', async () => {
  const scripted = new ScriptedDevice();
  const { send, warnings } = connect(scripted);
  const become = { password: 'wrong' };
  await expect(send('show privilege', {}, { become })).rejects.toThrow('refused the answer to: Password:');
  expect(scripted.received).toEqual(['(login)', 'enable', 'wrong']);
  const variables = { ansible_network_become_errors: 'warn' };
  expect(await send('show privilege', {}, { become, variables })).toBe('Current privilege level is 1');
  expect(warnings).toHaveLength(1);
});

test('variables answer a greeting, and replace the patterns', async () => {
  const greeting = { ask: 'Do you agree? ', onAnswer: () => '' };
  const scripted = new ScriptedDevice('ios', { greeting });
  const variables = {
    ansible_terminal_initial_prompt: 'agree',
    ansible_terminal_initial_answer: 'yes',
    ansible_terminal_stderr_re: [new Map(Object.entries({ pattern: 'PRIVILEGE level', flags: 're.I' }))],
  };
  const { send } = connect(scripted);
  expect(await send('nonsense', {}, { variables })).toMatch('Invalid input');
  await expect(send('show privilege', {}, { variables })).rejects.toThrow('privilege level is 1');
  expect(scripted.received.slice(0, 2)).toEqual(['(login)', 'yes']);
});
