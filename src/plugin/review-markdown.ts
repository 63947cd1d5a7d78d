import { type Review, type ReviewedTask, sectionsOf, summaryOf } from './review.ts';

/** Controls, the characters that some readers take for a line's end, and those that reorder the text around them. */
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]/gu;

const visible = (text: string) =>
  text.replace(UNSEEN, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Longer than any run of backquotes in the text, which so cannot end it. */
function fenceFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least));
}

/** Only in code does GitHub leave alone @names, #numbers, addresses and :emoji:, as well as Markdown and HTML. */
function code(text: string): string {
  const shown = visible(text).replaceAll('\n', ' ');
  const fence = fenceFor(shown, 1);
  return `${fence} ${shown} ${fence}`;
}

function block(text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}diff\n${visible(text.replaceAll('\r\n', '\n')).trimEnd()}\n${fence}`;
}

function taskAsMarkdown(task: ReviewedTask, namesAll: boolean): string[] {
  const sections = sectionsOf(task, namesAll).flatMap(({ heading, lines }) => [
    code(heading.text),
    ...(lines.length > 0 ? [block(lines.map(({ text }) => text).join(''))] : []),
  ]);
  return [`#### ${code(task.name)}${task.place ? ` at ${code(task.place)}` : ''}`, ...sections];
}

/** For a pull request. No text of a host's or a playbook's is read as Markdown. */
export function reviewAsMarkdown(review: Review, { namesAll = false } = {}): string {
  const plays = review.plays
    .filter(({ tasks }) => tasks.length > 0)
    .flatMap(({ name, tasks }) => [
      `### Play ${code(name)}`,
      ...tasks.flatMap((task) => taskAsMarkdown(task, namesAll)),
    ]);
  return `${['## Plan', summaryOf(review), ...plays].join('\n\n')}\n`;
}
