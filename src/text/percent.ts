/** Unlike decodeURIComponent, it never throws. */
export const percentDecode = (text: string): string =>
  text.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
