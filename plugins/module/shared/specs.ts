// Short ways to write the commonest option specs.

/** Yes-or-no options, by their default. */
export const on = (doc: string) => ({ type: 'bool', default: true, doc }) as const;
export const off = (doc: string) => ({ type: 'bool', default: false, doc }) as const;
export const unset = (doc: string) => ({ type: 'bool', doc }) as const;

export const text = (doc: string) => ({ type: 'str', doc }) as const;
export const list = (doc: string) => ({ type: 'list', elements: 'str', doc }) as const;
export const emptyList = (doc: string) => ({ type: 'list', elements: 'str', default: [], doc }) as const;

export const oneOf = <const Choice extends string>(choices: readonly Choice[], usual: NoInfer<Choice>, doc: string) =>
  ({ type: 'str', choices, default: usual, doc }) as const;

/** The commonest `state`. */
export const presence = (doc: string) => oneOf(['absent', 'present'], 'present', doc);
