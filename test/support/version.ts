/** For the environment of a command, so that it answers the same whichever ansible-core this machine has. */
export const PINNED_VERSION = { FETTLE_ANSIBLE_VERSION: '2.20.3' };
