// Python's rules for upper and lower case.

const TITLE_DIGRAPHS = /[\u01c4-\u01cc\u01f1-\u01f3]/;

/** The form that starts a word: `ß` gives `Ss`, and `ǆ` gives `ǅ`. */
function titleCase(character: string): string {
  const upper = character.toUpperCase();
  if (TITLE_DIGRAPHS.test(character)) return String.fromCharCode(upper.charCodeAt(0) + 1);
  const [first = '', ...rest] = upper;
  return first + rest.join('').toLowerCase();
}

export function capitalize(text: string): string {
  const [first = ''] = text;
  return titleCase(first) + text.toLowerCase().slice(first.toLowerCase().length);
}

export const titleText = (text: string): string => text.replace(/\p{Cased}+/gu, capitalize);

export function swapCase(text: string): string {
  const swap = (run: string, upper?: string) => (upper ? run.toLowerCase() : run.toUpperCase());
  return text.replace(/(\p{Uppercase}+)|\p{Lowercase}+/gu, swap);
}

export const isLowerCase = (text: string): boolean =>
  /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text);
export const isUpperCase = (text: string): boolean =>
  /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text);

export function isTitleCase(text: string): boolean {
  const words = text.match(/\p{Cased}+/gu);
  return words?.every((word) => /^[\p{Uppercase}\p{Lt}]\p{Lowercase}*$/u.test(word)) ?? false;
}
