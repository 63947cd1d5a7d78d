// What a device writes for a person's terminal, as plain text.

/** Control sequences, window titles, and the short sequences that switch keypads and character sets. */
const ESCAPES = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[()][0-B]|[=>78cDEMZ])|[\0\x07]/g;

/** A last line with which a device waits for a key before it shows the next page. */
export const PAGER =
  /(?<=^|[\r\n])(\x1b\[[\d;]*[mK]| )*(--More--|<--- More --->|---\(more( \d+%)?\)---|---- More ----)(\x1b\[[\d;]*[mK]| )*$/i;
/** How the next page starts, by wiping that line out. */
export const PAGER_WIPED =
  /^(\x1b\[[\d;]*m| (?= *[\b\r\x1b]))*([\b]+ +[\b]+|\r +\r|\x1b\[\d+D +\x1b\[\d+D|\r?\x1b\[2?K\r?)/;

export function plainText(text: string): string {
  const visible = text.replace(ESCAPES, '');
  if (!visible.includes('\b')) return visible;
  const kept: string[] = [];
  for (const character of visible) {
    if (character !== '\b') kept.push(character);
    else if (kept.at(-1) !== '\n') kept.pop();
  }
  return kept.join('');
}

export const screenLines = (text: string): string[] => text.split(/\r{0,3}\n\r?|\r/);

const squeezed = (text: string) => text.replace(/\s/g, '');
/** A device scrolls a longer command sideways, so that only its end is left on the line. */
const MAY_SCROLL = 50;
const LEFT_OF_SCROLLED = 12;

/** Whether these are the first characters of the command's echo. */
export const startsEcho = (text: string, command: string): boolean => squeezed(command).startsWith(squeezed(text));

/** How many of the first lines are the command's echo, which may be wrapped. The last line is still being written. */
export function echoLength(lines: readonly string[], command: string): number {
  const wanted = squeezed(command);
  let seen = '';
  for (let index = 0; index < lines.length - 1 && wanted.startsWith(seen); index++) {
    seen += squeezed(lines[index] ?? '');
    if (seen === wanted) return index + 1;
  }
  const isScrolled = wanted.length > MAY_SCROLL && squeezed(lines[0] ?? '').endsWith(wanted.slice(-LEFT_OF_SCROLLED));
  return isScrolled && lines.length > 1 ? 1 : 0;
}
