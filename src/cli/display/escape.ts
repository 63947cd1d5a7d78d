/** Every control character but tab, newline and the carriage return of CRLF. */
const CONTROL = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)/g;

/** Colours, movements of the cursor, erasing and line wrap. It is a group, so that `split` keeps them. */
export const LAYOUT_SEQUENCE = /(\x1b\[(?:[\d;]*[A-HJKmsu]|\??7[hl])|\r)/;

/** Rules out nearly all text in one quick pass. */
const UNUSUAL = /[^\t\n -~]/;

/** A byte that was not UTF-8. */
const STRAY_BYTE = /[\udc80-\udcff]/gu;

/** GitHub's runner obeys "::" at the start of a line, and "##[" anywhere in it. */
const WORKFLOW_COMMAND = /:(?=:)(?<=^[^\S\n]*:)|#(?=#\[)/gm;

/** The notation is JSON's, so a JSON document keeps its meaning. */
const toEscape = (character: string) =>
  character === '\r' ? '\\r' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text that cannot move the cursor, retitle the window or otherwise command a terminal. */
export const escapeControls = (text: string): string =>
  UNUSUAL.test(text) ? text.replace(CONTROL, toEscape).replace(STRAY_BYTE, '?') : text;

export const escapeWorkflowCommands = (text: string): string => text.replace(WORKFLOW_COMMAND, toEscape);
