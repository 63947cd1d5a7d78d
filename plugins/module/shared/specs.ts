// Short ways to write the commonest option specs, for modules that have dozens.

/** Yes-or-no options, by their default. */
export const on = (doc: string) => ({ type: 'bool', default: true, doc }) as const;
export const off = (doc: string) => ({ type: 'bool', default: false, doc }) as const;
export const unset = (doc: string) => ({ type: 'bool', doc }) as const;

export const text = (doc: string) => ({ type: 'str', doc }) as const;
export const list = (doc: string) => ({ type: 'list', elements: 'str', doc }) as const;
export const emptyList = (doc: string) => ({ type: 'list', elements: 'str', default: [], doc }) as const;
