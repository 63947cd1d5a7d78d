/** How deep lists and dicts may nest in anything that is read or written. */
export const MAX_NESTING = 400;
