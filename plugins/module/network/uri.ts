import { createReadStream, statSync } from 'node:fs';
import {
  describeStatus,
  expandPath,
  joinPath,
  type PlainObject,
  Scratch,
  tryParseJson,
  unlessItFails,
} from 'fettle/internal';
import {
  bytesToText,
  type Dict,
  defineModule,
  dumpJson,
  isDict,
  isList,
  ModuleFailure,
  type ModuleResult,
  type ReadOnlyHost,
  readFile,
  sh,
  str,
  type TaskContext,
  textToBytes,
} from 'fettle/plugin';
import { addCacheHeaders, checksumOnHost, place, readBytes } from '../shared/downloaded.ts';
import { encodeForm, encodeMultipart } from '../shared/http/bodies.ts';
import { type Answer, type Body, headerOf, isSuccess, NO_ANSWER } from '../shared/http/exchange.ts';
import { fileNameOf } from '../shared/http/file-name.ts';
import { RequestHeaders } from '../shared/http/options.ts';
import { describe, locationOf, type Response, request } from '../shared/http/request.ts';
import { type Args, options } from './uri-options.ts';

async function run(args: Args, context: TaskContext): Promise<ModuleResult> {
  const method = args.method.toUpperCase();
  if (!/^[A-Z]+$/.test(method)) {
    throw new ModuleFailure("Parameter 'method' needs to be a single word in uppercase, like GET or POST.");
  }
  const skipped = await reasonToSkip(args, context.host);
  if (skipped) return { changed: false, stdout: `skipped, since ${skipped}` };
  const started = Date.now();
  const result = await Scratch.forTask(context, (scratch) => exchange({ ...args, method }, scratch, context));
  const fields = { ...result, elapsed: Math.floor((Date.now() - started) / 1000) };
  if (args.status_code.includes(result.status)) return fields;
  const { msg, ...rest } = fields;
  throw new ModuleFailure(`Status code was ${result.status} and not [${args.status_code.join(', ')}]: ${msg}`, rest);
}

async function reasonToSkip({ creates, removes }: Args, host: ReadOnlyHost): Promise<string | undefined> {
  const exists = async (path: string) => (await host.probe(sh`[ -e ${path} ]`)).rc === 0;
  if (creates && (await exists(creates))) return `'${creates}' exists`;
  if (removes && !(await exists(removes))) return `'${removes}' does not exist`;
  return undefined;
}

async function exchange(args: Args, scratch: Scratch, context: TaskContext) {
  const { host } = context;
  const headers = new RequestHeaders(args.headers);
  const body = await bodyOf(args, headers, context);
  const existing = args.dest ? await readFile(host, args.dest, { follow: true }) : undefined;
  addCacheHeaders(headers, existing, args.force);
  const saveTo = existing && (await scratch.write(Buffer.alloc(0)));
  const policy = args.follow_redirects;
  const redirects = policy === 'yes' ? 'all' : policy === 'no' ? 'none' : policy;
  const needsBody = saveTo || args.return_content ? undefined : isJson;
  const response = await request(
    { ...args, headers, body, redirects, saveTo, needsBody, settings: args },
    scratch,
    context,
  );
  const status = response.status ?? 200;
  const isWanted = args.return_content || isJson(response);
  const content = saveTo && isWanted ? await readBytes(host, saveTo) : response.body;
  const fields = {
    ...headerFields(response),
    ...contentFields(response, content, args),
    msg: describe(response),
    status,
  };
  if (!existing || !saveTo) return fields;

  const isFolder = existing.status?.type === 'directory';
  const path = isFolder ? joinPath(existing.path, fileNameOf(response)) : existing.path;
  if (!args.status_code.includes(status) || status === 304 || status === NO_ANSWER) {
    return { ...fields, path, ...(!isFolder && describeStatus(existing.status)) };
  }
  const checksum = await checksumOnHost(host, saveTo, 'sha1');
  const { result } = await place({ path: saveTo, checksum }, path, args, context);
  // As in Ansible, a saved answer counts as a change even if it is the same as before.
  return { ...result, ...fields, path, changed: true };
}

async function bodyOf(args: Args, headers: RequestHeaders, context: TaskContext): Promise<Body | undefined> {
  const { body = null, body_format: format, src, remote_src: isRemote } = args;
  const { host, controller } = context;
  if (format === 'json') headers.setDefault('Content-Type', 'application/json');
  if (format === 'form-urlencoded') headers.setDefault('Content-Type', 'application/x-www-form-urlencoded');
  if (src && isRemote) {
    // curl would send an empty body in place of a file that it cannot read.
    const path = await expandPath(host, src);
    const { rc } = await host.probe(sh`[ -r ${path} ] && [ ! -d ${path} ]`);
    if (rc !== 0) throw new ModuleFailure(`Unable to open source file ${src}`, { elapsed: 0 });
    return { path };
  }
  if (src) {
    const path = context.findFile('files', src);
    if (controller.files.isEncrypted(path)) return controller.files.readBytes(path);
    return { size: statSync(path).size, open: () => createReadStream(path) };
  }
  if (format === 'json') return textToBytes(typeof body === 'string' ? body : dumpJson(body));
  if (format === 'form-multipart') {
    const read = (name: string) =>
      isRemote ? readBytes(host, name) : controller.files.readBytes(context.findFile('files', name));
    const { type, bytes } = await encodeMultipart(body, read);
    headers.set('Content-Type', type);
    return bytes;
  }
  if (body === null) return undefined;
  if (format === 'form-urlencoded') return textToBytes(encodeForm(body));
  if (isDict(body) || isList(body)) throw new ModuleFailure('a raw body must be text', {}, 'set body_format: json');
  return body instanceof Uint8Array ? body : textToBytes(str(body));
}

/** Fields that steer the run, which a server must not be able to set through a header's name. */
const RESERVED =
  /^(_?ansible_.*|changed|failed|skipped|unreachable|rc|diff|results|warnings|deprecations|exception|add_host|add_group)$/;

function headerFields(response: Response): PlainObject {
  const fields = new Map<string, string>();
  for (const [header, value] of response.headers) {
    const name = header.replaceAll('-', '_');
    if (!RESERVED.test(name)) fields.set(name, fields.has(name) ? `${fields.get(name)}, ${value}` : value);
  }
  const { url, cookies, redirected } = response;
  const cookies_string = Array.from(cookies, ([name, value]) => `${name}=${str(value)}`).join('; ');
  return {
    ...Object.fromEntries(fields),
    ...(isSuccess(response) && { cookies: new Map(cookies), cookies_string }),
    location: locationOf(response, url),
    url,
    redirected,
  };
}

const isJson = (response: Answer) => /[/+](json|javascript)\s*(;|,|$)/i.test(headerOf(response, 'content-type') ?? '');

function contentFields(response: Response, content: Buffer, { return_content }: Args): PlainObject {
  const text = return_content || isJson(response) ? decode(content, response) : '';
  return { content: return_content ? text : undefined, json: isJson(response) ? tryParseJson(text) : undefined };
}

function decode(content: Buffer, response: Response): string {
  const charset = /charset="?([\w-]+)/i.exec(headerOf(response, 'content-type') ?? '')?.[1] ?? 'utf-8';
  if (/^utf-?8$/i.test(charset)) return bytesToText(content);
  return unlessItFails(() => new TextDecoder(charset).decode(content)) ?? bytesToText(content);
}

/** Ansible's action plugin would first send the controller's files to the host. */
function unlessItSendsFiles(given: Dict): Dict | undefined {
  const { src, remote_src, body_format } = options.parse(given);
  return !remote_src && (src || body_format === 'form-multipart') ? undefined : given;
}

export default defineModule({
  doc: 'Makes an HTTP request from the host.',
  controllerFile: { folder: 'files', options: ['src'], onlyWith: { remote_src: false } },
  earlyCheckSkip: (name) => `This action (${name}) does not support check mode.`,
  options,
  fallback: {
    when: 'for what a host without curl cannot do, unless the body comes from files on the controller',
    arguments: unlessItSendsFiles,
  },
  run,
});
