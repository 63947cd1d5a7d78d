/** Which tasks `--tags` and `--skip-tags` choose. */
export class TagSelection {
  readonly only: readonly string[];

  constructor(
    only: readonly string[],
    readonly skip: readonly string[],
  ) {
    this.only = only.length > 0 ? only : ['all'];
  }

  includes(tags: readonly string[]): boolean {
    return this.#chosen(tags) && !this.#skipped(tags);
  }

  #chosen(tags: readonly string[]): boolean {
    if (tags.includes('always') || names(this.only, tags)) return true;
    if (tags.includes('never')) return false;
    return this.only.includes('all') || (this.only.includes('tagged') && tags.length > 0);
  }

  #skipped(tags: readonly string[]): boolean {
    if (this.skip.includes('all')) return !tags.includes('always') || this.skip.includes('always');
    return names(this.skip, tags) || (this.skip.includes('tagged') && tags.length > 0);
  }
}

const names = (asked: readonly string[], tags: readonly string[]) =>
  tags.length === 0 ? asked.includes('untagged') : tags.some((tag) => asked.includes(tag));

export const splitTags = (text: string): string[] =>
  text
    .split(',')
    .map((tag) => tag.trim())
    .filter(Boolean);
