// A network device with a scripted command line. The benchmark uses it too, so it imports nothing from vitest.
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import ssh2 from 'ssh2';
import { DIALECTS } from './dialects.ts';

export const LOGIN = { user: 'admin', password: 'login-secret', enablePassword: 'enable-secret' };
const PAGE_LINES = 23;
const MORE = ' --More-- ';

/**
 * `commands` add to the dialect's. Each is its output, or a function of `{ write, hangUp }` that gives the output, a
 * question as `{ ask, hidden, onAnswer }`, or undefined for no prompt at all.
 */
export class ScriptedDevice {
  /** Every line that it was sent, and "(login)" for each login. */
  received = [];
  enablePassword = LOGIN.enablePassword;
  /** A command that is given to ssh opens the command line instead. */
  ignoresCommands = false;

  constructor(dialect = 'ios', { commands = {}, greeting = 'Authorised use only\n', echoes = true } = {}) {
    Object.assign(this, { dialect: DIALECTS[dialect], commands, greeting, echoes });
    this.config = this.dialect.newConfig();
  }

  get running() {
    return this.dialect.running(this);
  }

  /** One login. `link` has `write` and `hangUp`. Gives the function that takes what is typed. */
  attach(link) {
    const session = { pages: true };
    const write = (text) => link.write(text.replaceAll('\n', '\r\n'));
    let [typed, question, unread] = ['', undefined, undefined];
    const show = (reply) => {
      if (reply === undefined) return;
      question = reply.ask ? reply : undefined;
      if (question) return write(question.ask);
      const lines = reply ? reply.split('\n') : [];
      unread = session.pages && lines.length > PAGE_LINES ? lines.splice(PAGE_LINES).join('\n') : undefined;
      write(lines.map((line) => `${line}\n`).join('') + (unread ? MORE : this.dialect.prompt(session, this)));
    };
    const enter = (line) => {
      this.received.push(line);
      if (this.echoes) write(`${question?.hidden ? '' : line}\n`);
      const own = this.commands[line.trim()];
      if (question) show(question.onAnswer(line));
      else if (own === undefined) show(this.dialect.run(line.trim(), session, this));
      else show(typeof own === 'function' ? own({ write, hangUp: link.hangUp }) : own);
    };
    this.received.push('(login)');
    if (typeof this.greeting === 'string') write(this.greeting);
    show(this.greeting.ask ? this.greeting : '');
    return (text) => {
      for (const key of text) {
        if (unread) {
          write(['\b', ' ', '\b'].map((one) => one.repeat(MORE.length)).join(''));
          show(unread);
        } else if (key === '\r' || key === '\n') {
          const line = typed;
          typed = '';
          enter(line);
        } else typed += key;
      }
    };
  }
}

let hostKey;

/** Serves the device over SSH on a free loopback port. A command without a terminal is run as a line of its own. */
export async function serve(device, { algorithms = undefined } = {}) {
  const pem = { type: 'pkcs1', format: 'pem' };
  hostKey ??= generateKeyPairSync('rsa', { modulusLength: 2048, privateKeyEncoding: pem, publicKeyEncoding: pem });
  const ssh = new ssh2.Server({ hostKeys: [hostKey.privateKey], algorithms }, (client) => {
    client.on('error', () => {});
    client.on('authentication', (attempt) =>
      attempt.method === 'password' && attempt.password === LOGIN.password
        ? attempt.accept()
        : attempt.reject(['password']),
    );
    client.on('session', (accept) => {
      const session = accept();
      session.on('pty', (allow) => allow?.());
      const converse = (start) => {
        const stream = start().setEncoding('utf8');
        stream.on('data', device.attach({ write: (text) => stream.write(text), hangUp: () => client.end() }));
      };
      session.on('shell', converse);
      session.on('exec', (start, _refuse, { command }) => {
        if (device.ignoresCommands) return converse(start);
        const stream = start();
        device.received.push(command);
        const output = device.dialect.run(command, { enabled: true }, device);
        stream.write(`${output}\r\n`);
        stream.exit(output.startsWith('%') ? 1 : 0);
        stream.end();
      });
    });
  });
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    ssh.injectSocket(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const publicKey = ssh2.utils.parseKey(hostKey.privateKey).getPublicSSH().toString('base64');
  return {
    port,
    knownHost: `[127.0.0.1]:${port} ssh-rsa ${publicKey}\n`,
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Its line in an INI inventory. */
export const inventoryLine = (name, { port }, variables = '') =>
  `${name} ansible_host=127.0.0.1 ansible_port=${port} ansible_user=${LOGIN.user} ansible_password=${LOGIN.password} ${variables}\n`;
