const ENTITIES: Readonly<Record<string, string>> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

/** Given an encoded command, PowerShell writes its errors and progress as XML. This leaves the errors, as text. */
export function withoutClixml(stderr: string): string {
  if (!stderr.includes('#< CLIXML')) return stderr;
  return stderr.replace(/#< CLIXML\r?\n/g, '').replace(/<Objs [^>]*>.*?<\/Objs>/gs, errorsIn);
}

function errorsIn(xml: string): string {
  return Array.from(xml.matchAll(/<S S="Error">([^<]*)<\/S>/g), ([, text = '']) =>
    text
      .replace(/&(\w+);/g, (whole, name) => ENTITIES[name] ?? whole)
      .replace(/_x([\dA-F]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16))),
  ).join('');
}
