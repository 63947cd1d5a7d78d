import { Scratch } from 'fettle/internal';
import { ModuleFailure, sh, type TaskContext } from 'fettle/plugin';
import { readBytes } from './downloaded.ts';
import { isSuccess } from './http/exchange.ts';
import type { RequestSettings } from './http/options.ts';
import { describe, request } from './http/request.ts';

export const isUrl = (name: string): boolean => /^[a-z][a-z\d+.-]*:\/\//i.test(name);

const TIMEOUT = 30;

async function download(
  url: string,
  settings: RequestSettings,
  scratch: Scratch,
  context: TaskContext,
  saveTo?: string,
) {
  const response = await request({ url, saveTo, settings: { ...settings, timeout: TIMEOUT } }, scratch, context);
  if (isSuccess(response)) return response.body;
  throw new ModuleFailure(`Failure downloading ${response.url}, ${describe(response)}`, {
    status_code: response.status,
  });
}

interface CopyOptions {
  /** Package managers tell a file from a package's name by its suffix and its slash. */
  readonly suffix: string;
  readonly validate_certs?: boolean;
}

/** Gives `use` a path on the host for each source, which is a path or a URL. Downloads are removed afterwards. */
export function withLocalCopies<T>(
  sources: readonly string[],
  { suffix, validate_certs }: CopyOptions,
  context: TaskContext,
  use: (paths: string[]) => Promise<T>,
): Promise<T> {
  return Scratch.forTask(context, async (scratch) => {
    const paths: string[] = [];
    for (const source of sources) {
      const isUsable = !isUrl(source) && source.endsWith(suffix);
      const path = isUsable ? source : await scratch.newPath(suffix);
      if (isUrl(source)) await download(source, { validate_certs }, scratch, context, path);
      else if (!isUsable) await context.host.apply([sh`exec cp -- ${source} ${path}`]);
      paths.push(path.startsWith('/') ? path : `./${path}`);
    }
    return use(paths);
  });
}

/** The content of a file on the host, or of a URL as the host fetches it. */
export async function readSource(source: string, validate_certs: boolean, context: TaskContext): Promise<Buffer> {
  if (!isUrl(source)) return readBytes(context.host, source);
  return Scratch.forTask(context, (scratch) => download(source, { validate_certs }, scratch, context));
}
