import type { Credentials, Input, Scratch } from 'fettle/internal';
import type { Command, Host, Reply } from 'fettle/plugin';
import type { RequestHeaders, RequestSettings } from './options.ts';

/** Bytes from the controller, or a file on the host. */
export type Body = Input | { readonly path: string };

/** One request and its answer, with no redirect followed. */
export interface Exchange {
  readonly url: string;
  readonly method: string;
  readonly headers: RequestHeaders;
  readonly body?: Body;
  /** Sent only when the server asks for them. A client itself uses them only for FTP. */
  readonly credentials?: Credentials;
  /** The file on the host that takes the answer's body. Without one, the body comes to the controller. */
  readonly saveTo?: string;
  readonly settings: RequestSettings;
}

export interface Answer {
  /** -1 when there was no answer, and `reason` then says why; null for a protocol other than HTTP. */
  readonly status: number | null;
  readonly reason: string;
  /** Names are in lower case. */
  readonly headers: readonly (readonly [name: string, value: string])[];
  readonly body: Buffer;
}

/** A program on the host that can make a request. */
export interface Client {
  command(exchange: Exchange, scratch: Scratch, host: Host): Promise<Command>;
  answer(reply: Reply, exchange: Exchange): Answer;
  /** The last answer without its body, once the log so far has all of its headers. */
  head?(log: string): Answer | undefined;
  /** For a client that cannot time silence itself. */
  hasTimedOut?(log: string, exchange: Exchange): boolean;
  /** It cannot be given a `ca_path`. */
  readonly hasFixedAuthorities?: boolean;
}

export const NO_ANSWER = -1;

export const noAnswer = (reason: string): Answer => ({ status: NO_ANSWER, reason, headers: [], body: Buffer.alloc(0) });

export const isSuccess = ({ status }: Answer): boolean => status === null || (status >= 200 && status < 300);

export const ftpLogin = ({ url, credentials }: Exchange): Credentials | undefined =>
  /^ftp:/i.test(url) ? credentials : undefined;

/** The last answer in a client's log, whose received lines start with `prefix`. Proxies and challenges come before. */
export function lastAnswer(log: string, prefix: string, body: Buffer = Buffer.alloc(0)): Answer {
  let head: Pick<Answer, 'status' | 'reason'> = { status: null, reason: '' };
  let headers: [string, string][] = [];
  for (const line of log.split(/\r?\n/)) {
    if (!line.startsWith(prefix)) continue;
    const text = line.slice(prefix.length);
    const [, status, reason = ''] = /^HTTP\/[\d.]+ +(\d{3}) ?(.*)/.exec(text) ?? [];
    const [, name, value = ''] = /^([^\s:]+):(.*)/.exec(text) ?? [];
    if (status) {
      head = { status: Number(status), reason: reason.trim() };
      headers = [];
    } else if (name && head.status !== null) {
      headers.push([name.toLowerCase(), value.trim()]);
    } else if (prefix.trim() && /^[ \t]+\S/.test(text)) {
      // A folded header goes on. Behind a prefix of spaces, this cannot be told from the client's own lines.
      const folded = headers.at(-1);
      if (folded) folded[1] += `\r\n${text}`;
    }
  }
  return { ...head, headers, body };
}

export const headerOf = ({ headers }: Answer, name: string): string | undefined =>
  headers.find(([key]) => key === name)?.[1];

export const pathOfBody = async (body: Body, scratch: Scratch): Promise<string> =>
  'path' in body ? body.path : scratch.write(body);
