import { notUnderstood, type Scratch } from 'fettle/internal';
import type { Host } from 'fettle/plugin';
import { findLenientClient } from './client.ts';
import { type Answer, type Client, type Exchange, isSuccess, NO_ANSWER } from './exchange.ts';
import { describeFailure } from './failures.ts';
import { answerChallenge } from './logins.ts';
import { RequestHeaders } from './options.ts';
import { clientVariables, gatherAuthorities, replacesAuthorities } from './surroundings.ts';

export interface Sender {
  readonly client: Client;
  readonly host: Host;
  readonly scratch: Scratch;
  /** Whether to wait for the body of a success with these headers. Without this, always. */
  readonly needsBody?: (head: Answer) => boolean;
}

const SWITCHING_PROTOCOLS = 101;
const UNTRUSTED = /CERTIFICATE_VERIFY_FAILED|error (setting|adding) (certificate|trust)|NO_CERTIFICATE_OR_CRL/;
/** What curl refuses in an answer, and Ansible may let pass. */
const SLOPPY = [
  /Header without colon|Nul byte in header/,
  /Invalid Content-Length/,
  /Unsupported HTTP\S* (sub)?version/,
  /Unrecognized content encoding|Unsolicited Transfer-Encoding/,
  // A chunked body may lack only the empty line after its last chunk.
  /outstanding read data remaining/,
];

/** Makes one request, and makes it again with a login if the server asks for one. */
export async function send(exchange: Exchange, sender: Sender): Promise<Answer> {
  const answer = await sendAsAnsibleWould(exchange, sender);
  const authorization = await answerChallenge(answer, exchange);
  if (!authorization) return answer;
  const headers = new RequestHeaders(exchange.headers);
  headers.set('Authorization', authorization);
  return sendAsAnsibleWould({ ...exchange, headers }, sender);
}

/** Where a client is stricter than Ansible, it tries again, but never with a request that may have had an effect. */
async function sendAsAnsibleWould(exchange: Exchange, sender: Sender): Promise<Answer> {
  const { client, host, scratch } = sender;
  const { settings, method } = exchange;
  const isChecked = /^https:/i.test(exchange.url) && settings.validate_certs !== false;
  const mayGather = isChecked && !settings.ca_path && !client.hasFixedAuthorities;
  const withGathered = async () => {
    const ca_path = await gatherAuthorities(host, scratch);
    return sendAsAnsibleWould({ ...exchange, settings: { ...settings, ca_path } }, sender);
  };
  if (mayGather && replacesAuthorities((await host.platform()).env)) return withGathered();
  const answer = await sendOnce(exchange, sender);
  if (answer.status !== NO_ANSWER) return answer;
  if (mayGather && UNTRUSTED.test(describeFailure(answer.reason))) {
    const again = await withGathered();
    // On a host with no authority at all, the second complaint is of an empty file.
    return again.status === NO_ANSWER && UNTRUSTED.test(describeFailure(again.reason)) ? answer : again;
  }
  const mayRepeat = (method === 'GET' || method === 'HEAD') && !settings.unix_socket && !settings.use_gssapi;
  const isSloppy = SLOPPY.some((complaint) => complaint.test(answer.reason));
  const lenient = mayRepeat && isSloppy && (await findLenientClient(host));
  return lenient ? sendOnce(exchange, { ...sender, client: lenient }) : answer;
}

/** A body that is not needed may never end, so the client is stopped. An upload is never cut short. */
async function sendOnce(exchange: Exchange, { client, host, scratch, needsBody }: Sender): Promise<Answer> {
  const sufficientHead = (log: string) => {
    const head = client.head?.(log);
    if (head?.status === SWITCHING_PROTOCOLS) return head;
    return head?.status && isSuccess(head) && !exchange.body && needsBody?.(head) === false ? head : undefined;
  };
  const [command, { env }] = await Promise.all([client.command(exchange, scratch, host), host.platform()]);
  const reply = await host.run({
    ...command,
    env: { ...clientVariables(exchange, env), ...command.env },
    stopWhen: (log) => sufficientHead(log) !== undefined || client.hasTimedOut?.(log, exchange) === true,
  });
  // This comes first, since it may refuse what the client did.
  const answer = client.answer(reply, exchange);
  // An error page must not pass for the document. The log is not shown, since it holds the request's headers.
  if (answer.status === null && /^http/i.test(exchange.url)) {
    throw notUnderstood(command.argv[0] ?? '', 'it gave no HTTP status');
  }
  return sufficientHead(reply.stderrBytes.toString('latin1')) ?? answer;
}
