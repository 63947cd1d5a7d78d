import { percentDecode } from 'fettle/internal';
import { repr, sh } from 'fettle/plugin';
import { type Client, noAnswer } from './exchange.ts';

const pathOf = (url: string) => percentDecode(new URL(url).pathname);

const ERRORS: Readonly<Record<number, string>> = {
  2: 'No such file or directory',
  13: 'Permission denied',
  21: 'Is a directory',
};

/** Reads a file: URL, which takes no HTTP client. The exit code is the error's number, and the log is the size. */
export const fileReader: Client = {
  async command({ url, method, saveTo }) {
    const path = pathOf(url);
    const copy = method === 'HEAD' ? sh`:` : saveTo ? sh`exec cat <${path} >${saveTo}` : sh`exec cat <${path}`;
    const script = sh`[ -e ${path} ] || exit 2; [ -r ${path} ] || exit 13; [ ! -d ${path} ] || exit 21
      wc -c <${path} >&2 && ${copy}`;
    return { argv: ['sh', '-c', script.text] };
  },

  answer({ rc, stdoutBytes, stderr }, { url }) {
    const log = stderr.trim();
    if (rc === 0) return { status: null, reason: '', headers: [['content-length', log]], body: stdoutBytes };
    return noAnswer(ERRORS[rc] ? `<urlopen error [Errno ${rc}] ${ERRORS[rc]}: ${repr(pathOf(url))}>` : log);
  },
};
