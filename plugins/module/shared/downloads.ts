import { Scratch } from 'fettle/internal';
import { sh, type TaskContext } from 'fettle/plugin';
import { readBytes } from './downloaded.ts';
import { expectSuccess, fetchBytes, request } from './http/request.ts';

export const isUrl = (name: string): boolean => /^[a-z][a-z\d+.-]*:\/\//i.test(name);

const TIMEOUT = 30;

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
  return Scratch.with(context.host, undefined, async (scratch) => {
    const paths: string[] = [];
    for (const source of sources) {
      const isUsable = !isUrl(source) && source.endsWith(suffix);
      const path = isUsable ? source : await scratch.newPath(suffix);
      if (isUrl(source)) {
        expectSuccess(
          await request(
            { url: source, saveTo: path, settings: { validate_certs, timeout: TIMEOUT } },
            scratch,
            context,
          ),
        );
      } else if (!isUsable) {
        await context.host.apply([sh`exec cp -- ${source} ${path}`]);
      }
      paths.push(path.startsWith('/') ? path : `./${path}`);
    }
    return use(paths);
  });
}

/** The content of a file on the host, or of a URL as the host fetches it. */
export async function readSource(source: string, validate_certs: boolean, context: TaskContext): Promise<Buffer> {
  const { host } = context;
  if (isUrl(source)) {
    return Scratch.with(host, undefined, (scratch) =>
      fetchBytes({ url: source, settings: { validate_certs, timeout: TIMEOUT } }, scratch, context),
    );
  }
  return readBytes(host, source);
}
