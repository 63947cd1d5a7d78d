/** Stops a task that is tried before its turn. It is not a FettleError, so no template or module swallows it. */
export class Premature extends Error {}

/** It waits for a read that has joined the batch. */
export const READ_PENDING = new Premature('a read is pending');
/** It needs a value, a login or a warning that only its turn can bring. */
export const UNKNOWN = new Premature('something is not known yet');
/** It would have an effect, which voids all that is read for later tasks. */
export const EFFECT = new Premature('it has an effect');
