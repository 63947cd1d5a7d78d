import { type Script, sh } from 'fettle/plugin';

interface Wait {
  /** Succeeds once the wait is over. Without one, the wait is for `timeout`. */
  readonly isOver?: Script;
  /** All in seconds. */
  readonly timeout: number;
  readonly delay: number;
  readonly sleep: number;
}

/** The whole wait as one script, for a host that is left alone with it. It fails when time is up. */
export function waitOnHost({ isOver, timeout, delay, sleep }: Wait): Script {
  if (!isOver) return sh`sleep ${delay + timeout}`;
  return sh`
    deadline=$(($(date +%s) + ${timeout}))
    sleep ${delay}
    until ${isOver}; do
      [ "$(date +%s)" -lt $deadline ] || exit 1
      sleep ${Math.max(sleep, 1)}
    done`;
}
