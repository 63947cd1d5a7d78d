// The common shapes of a host's files and of its programs' output.

/** `NAME=value` lines as in os-release, without the quotes. */
export function assignments(text = ''): Map<string, string> {
  const lines = text.matchAll(/^[ \t]*(\w+)=(["']?)(.*?)\2[ \t\r]*$/gm);
  return new Map(Array.from(lines, ([, name = '', , value = '']) => [name, value.replace(/\\(["$`\\])/g, '$1')]));
}

/** `name: value` lines, in order. */
export function labelled(text = ''): [string, string][] {
  return Array.from(text.matchAll(/^([^:\n]+):(.*)$/gm), ([, name = '', value = '']) => [name.trim(), value.trim()]);
}

export const words = (text = ''): string[] => text.split(/\s+/).filter(Boolean);
