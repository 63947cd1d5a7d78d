const NEWLINE = 10;

/** Gives a function that takes chunks of a stream and passes on each whole line. */
export function splitIntoLines(onLine: (line: string) => void): (chunk: Buffer) => void {
  let partial: Buffer[] = [];
  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      const line = Buffer.concat([...partial, chunk.subarray(start, end)]).toString();
      [partial, start] = [[], end + 1];
      onLine(line);
    }
    if (start < chunk.length) partial.push(Buffer.from(chunk.subarray(start)));
  };
}
