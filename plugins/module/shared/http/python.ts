import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { textToBytes, Unsupported } from 'fettle/plugin';
import { type Client, ftpLogin, lastAnswer, noAnswer, pathOfBody } from './exchange.ts';

let program: string | undefined;

/** Every host that Ansible has managed has Python, and small images often have nothing else that speaks HTTP. */
export const python: Client = {
  async command(exchange, scratch) {
    const { url, method, headers, body, saveTo, settings } = exchange;
    const login = ftpLogin(exchange);
    const userinfo = login ? `${encodeURIComponent(login.user)}:${encodeURIComponent(login.password)}@` : '';
    const { ca_path, validate_certs, client_cert, client_key, ciphers, timeout } = settings;
    const feature = (['unix_socket', 'use_gssapi'] as const).find((name) => settings[name]);
    if (feature) throw new Unsupported(`${feature} needs curl, which the host lacks`, 'install curl on the host');
    const job = {
      ...{
        url: url.replace(/[^!-~]+/g, encodeURI).replace('//', `//${userinfo}`),
        method,
        headers: headers.encoded(),
        save_to: saveTo,
      },
      ...{ ca_path, validate_certs, client_cert, client_key, ciphers, timeout },
      body: body && (await pathOfBody(body, scratch)),
    };
    // Only ASCII, so that the host's locale does not matter.
    const escaped = (sign: string) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`;
    program ??= readFileSync(join(import.meta.dirname, 'python', 'http_client.py'), 'utf8');
    return { argv: ['python3', '-Ic', program], stdin: textToBytes(JSON.stringify(job).replace(/[^ -~]/g, escaped)) };
  },

  answer({ rc, stdoutBytes, stderrBytes }) {
    const log = stderrBytes.toString('latin1');
    if (rc === 0) return lastAnswer(log, '< ', stdoutBytes);
    return noAnswer(/^python: (.*)/m.exec(log)?.[1] ?? `python3 ended with exit code ${rc}`);
  },

  head: (log) => (/^< \n/m.test(log) ? lastAnswer(log, '< ') : undefined),
};
