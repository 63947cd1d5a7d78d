/** More content than this is not fetched on a guess: the task may never run, and each host's guesses are held in memory. */
export const LARGEST_READ_AHEAD = 128 * 1024;
