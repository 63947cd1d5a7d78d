// The SOAP envelopes of a remote shell, as MS-WSMV 3.1.4 has them.
import { randomUUID } from 'node:crypto';
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { escapeXml, unlessItFails } from 'fettle/internal';
import { Unreachable } from 'fettle/plugin';
import { cannotConnect, notUnderstood } from './errors.ts';
import type { Answer } from './lane.ts';

export const SHELL = 'http://schemas.microsoft.com/wbem/wsman/1/windows/shell';
const TRANSFER = 'http://schemas.xmlsoap.org/ws/2004/09/transfer';
const ADDRESSING = 'http://schemas.xmlsoap.org/ws/2004/08/addressing';
const NAMESPACES = Object.entries({
  s: 'http://www.w3.org/2003/05/soap-envelope',
  a: ADDRESSING,
  w: 'http://schemas.dmtf.org/wbem/wsman/1/wsman.xsd',
  p: 'http://schemas.microsoft.com/wbem/wsman/1/wsman.xsd',
  rsp: SHELL,
})
  .map(([prefix, uri]) => ` xmlns:${prefix}="${uri}"`)
  .join('');

/** In bytes, each way. It is the lowest default of `MaxEnvelopeSizekb`, and what Ansible asks for. */
export const ENVELOPE_SIZE = 153_600;

export interface Operation {
  readonly action: 'Create' | 'Command' | 'Send' | 'Receive' | 'Signal' | 'Delete';
  readonly shellId?: string;
  readonly options?: Readonly<Record<string, string>>;
  /** XML. */
  readonly body?: string;
}

export const newMessageId = (): string => `uuid:${randomUUID().toUpperCase()}`;

export function writeEnvelope(operation: Operation, url: string, messageId: string, seconds: number): string {
  const { action, shellId, options, body = '' } = operation;
  const option = ([name, value]: [string, string]) => `<w:Option Name="${name}">${value}</w:Option>`;
  const header = [
    `<a:To>${escapeXml(url)}</a:To>`,
    `<a:ReplyTo><a:Address s:mustUnderstand="true">${ADDRESSING}/role/anonymous</a:Address></a:ReplyTo>`,
    `<w:MaxEnvelopeSize s:mustUnderstand="true">${ENVELOPE_SIZE}</w:MaxEnvelopeSize>`,
    `<a:MessageID>${messageId}</a:MessageID>`,
    '<w:Locale xml:lang="en-US" s:mustUnderstand="false"/><p:DataLocale xml:lang="en-US" s:mustUnderstand="false"/>',
    `<w:OperationTimeout>PT${seconds}S</w:OperationTimeout>`,
    `<w:ResourceURI s:mustUnderstand="true">${SHELL}/cmd</w:ResourceURI>`,
    `<a:Action s:mustUnderstand="true">${action === 'Create' || action === 'Delete' ? TRANSFER : SHELL}/${action}</a:Action>`,
    shellId ? `<w:SelectorSet><w:Selector Name="ShellId">${escapeXml(shellId)}</w:Selector></w:SelectorSet>` : '',
    options ? `<w:OptionSet>${Object.entries(options).map(option).join('')}</w:OptionSet>` : '',
  ];
  return `<s:Envelope${NAMESPACES}><s:Header>${header.join('')}</s:Header><s:Body>${body}</s:Body></s:Envelope>`;
}

/** The service's own refusal. `number` is a Windows error code, or one of wsmerror.h. */
export class Fault extends Unreachable {
  constructor(
    readonly number: number,
    reason: string,
  ) {
    const isQuota = QUOTAS.has(number);
    super({
      code: isQuota ? 'winrm-quota' : 'winrm-fault',
      summary: `The host's WinRM service answered: ${reason}${number ? ` (${number})` : ''}`,
      hint: isQuota
        ? 'close old shells, or raise the limit that `winrm get winrm/config` shows on the host'
        : undefined,
    });
  }
}

export const FaultNumber = { pipeEnded: 109, busy: 170, pipeClosing: 232, timedOut: 0x8033_8029 };
/** On shells, operations and users: for each user, for the whole service, and for the shell's plugin. */
const QUOTAS = new Set(
  [0xa5, 0xa6, 0xa7, 0xa8, 0xab, 0xe4, 0xe5, 0xe6, 0xe7, 0xe8, 0xe9].map((ending) => 0x8033_8100 + ending),
);

/** The envelope that answers `messageId`. Throws a Fault if it holds one. */
export function readEnvelope({ status, text }: Answer, messageId: string): XmlElement {
  const envelope = unlessItFails(() => parseXml(text).root);
  if (!envelope || localName(envelope) !== 'Envelope') {
    if (status === 200) throw notUnderstood('it is not a SOAP envelope');
    throw cannotConnect('winrm-status', `the server answered with the HTTP status ${status}`, STATUS_HINTS[status]);
  }
  const [fault] = findAll(envelope, 'Fault');
  if (fault) {
    const [detail] = findAll(fault, 'WSManFault');
    const reason = detail?.text.trim() || textOf(fault, 'Reason') || 'a fault';
    throw new Fault(Number(detail?.attributes.Code ?? 0), reason);
  }
  if (textOf(envelope, 'RelatesTo')?.toLowerCase() !== messageId.toLowerCase()) {
    throw notUnderstood('it belongs to another request');
  }
  return envelope;
}

const STATUS_HINTS: Record<number, string> = {
  404: 'check ansible_port and ansible_winrm_path',
  407: "put the proxy's user and password in its address",
  413: `MaxEnvelopeSizekb on the host must be at least ${ENVELOPE_SIZE / 1024}`,
};

const localName = ({ name }: XmlElement) => name.slice(name.indexOf(':') + 1);

/** The outermost elements of that name, whatever their prefix. */
export function findAll(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.flatMap((child) => {
    if (!(child instanceof XmlElement)) return [];
    return localName(child) === name ? [child] : findAll(child, name);
  });
}

export const textOf = (parent: XmlElement, name: string): string | undefined => findAll(parent, name)[0]?.text.trim();
