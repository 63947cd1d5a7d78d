/** Those that CI runs all shell code under. */
export const SHELLS = ['/bin/dash', '/bin/bash', '/bin/busybox', '/bin/mksh'];

/** The tests run under `with-shell`, so those that choose shells or tools of their own need not be repeated. */
export const IS_OTHER_SHELL = process.env.TEST_SHELL !== undefined;

/** The hosts have been given other tools, or have no /proc, so tests of what only Linux can do are skipped. */
export const HAS_OTHER_TOOLS = process.env.TEST_HOST_SHELL !== undefined;

/** What a test host starts as its shell. */
export const HOST_SHELL = process.env.TEST_HOST_SHELL ?? '/bin/sh';
