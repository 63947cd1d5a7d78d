/** The specs of yes-or-no options, by their default. */
export const on = (doc: string) => ({ type: 'bool', default: true, doc }) as const;
export const off = (doc: string) => ({ type: 'bool', default: false, doc }) as const;
export const unset = (doc: string) => ({ type: 'bool', doc }) as const;
