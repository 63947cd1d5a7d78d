import { isAscii, isUtf8 } from 'node:buffer';
import { bytesToText, joinScripts, ModuleFailure, type ReadOnlyHost, type Script, sh } from 'fettle/plugin';
import { HEADER_SIZE, RECORD_SIZE, UNIX, type ZipDirectory, type ZipEntry } from './zip-directory.ts';

// Names in archives from Windows. unzip takes them for an old code page even when they are marked as UTF-8, and keeps
// or complains of the backslashes that PowerShell writes. So it gets a copy of the archive in which both are mended.

const NTFS = 11;
/** FAT, HPFS, NTFS by PKWARE's count and by Info-ZIP's, and VFAT. */
const WINDOWS = [0, 6, 10, NTFS, 14];
/** Of the format. Under 5.0, unzip converts the names from NTFS too. */
const VERSION = 63;
const BACKSLASH = 0x5c;
const SLASH = 0x2f;

const isFromWindows = ({ system }: ZipEntry) => WINDOWS.includes(system);

/** Nothing in the archive says which code page. In some, a backslash's byte can be half of a character. */
export const isInCodePage = (entry: ZipEntry): boolean => isFromWindows(entry) && !isUtf8(entry.rawName);

export const hasSecondName = ({ unicodeName, isUtf8 }: ZipEntry): boolean => !isUtf8 && !!unicodeName?.length;

/** The names that the entries are to get. `codePage` is the value of -O, which some builds of unzip have. */
export async function namesOf(host: ReadOnlyHost, entries: readonly ZipEntry[], codePage: string | undefined) {
  const encoded = codePage ? entries.filter((entry) => isInCodePage(entry) && !hasSecondName(entry)) : [];
  const list = Buffer.concat(encoded.flatMap(({ rawName }) => [rawName, Buffer.of(0)]));
  const decoded = codePage ? await host.query(sh`exec iconv -f ${codePage} -t UTF-8`.withInput(list)) : '';
  const known = new Map(decoded.split('\0').map((name, i) => [encoded[i], name]));
  return entries.map((entry) => {
    const name = known.get(entry) ?? bytesToText((hasSecondName(entry) && entry.unicodeName) || entry.rawName);
    return isFromWindows(entry) ? name.replaceAll('\\', '/') : name;
  });
}

export function unknownCodePage({ rawName }: ZipEntry): ModuleFailure {
  const shown = rawName.toString('latin1').replace(/[^ -~]/g, '?');
  return new ModuleFailure(
    `the name ${shown} is in a Windows code page, and the archive does not say which`,
    {},
    'pack it again with UTF-8 names; or, if the host\'s unzip has the option -O, name the code page: extra_opts: ["-O", "CP850"]',
  );
}

const hasBackslash = ({ rawName }: ZipEntry) => rawName.includes(BACKSLASH);
const withSlashes = ({ rawName }: ZipEntry) => rawName.map((byte) => (byte === BACKSLASH ? SLASH : byte));

export const needsMending = (entry: ZipEntry): boolean =>
  isFromWindows(entry) && !isInCodePage(entry) && (hasBackslash(entry) || !isAscii(entry.rawName));

/** Copies the archive and overwrites what misleads unzip. No length changes, so nothing moves. */
export function mendedCopy(path: string, copy: string, { start, bytes, entries }: ZipDirectory): Script[] {
  const directory = Buffer.from(bytes);
  const mended = entries.filter(needsMending);
  for (const entry of mended) {
    directory.set(withSlashes(entry), entry.recordAt + RECORD_SIZE);
    // Of these systems, unzip reads a Unix mode only under FAT.
    const hasMode = [0o10, 0o04].includes(entry.unixMode >> 12);
    directory.set([VERSION, hasMode ? UNIX : NTFS], entry.recordAt + 4);
  }
  // Each member's own header repeats its name.
  const headers = mended.filter(hasBackslash).map((entry) => {
    const name = bytesToText(Buffer.from(withSlashes(entry)));
    return sh`printf %s ${name} | overwrite ${entry.headerAt + HEADER_SIZE} || exit`;
  });
  const overwrite = sh`overwrite() {
  report=$(dd of=${copy} bs=1 seek="$1" conv=notrunc 2>&1) || { printf %s "$report" >&2; return 1; }
}`;
  const rest = `+${start + bytes.length + 1}`;
  return [
    sh`{ head -c ${start} ${path} && cat && tail -c ${rest} ${path}; } >${copy}`.withInput(directory),
    joinScripts([overwrite, ...headers]),
  ];
}
