const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** XML cannot hold most control characters at all. */
export function escapeXml(text: string): string {
  return text.replace(/[&<>"\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, (character) => ENTITIES[character] ?? '\ufffd');
}
