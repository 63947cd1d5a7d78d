const unopened = (cause: string) => `Request failed: <urlopen error ${cause}>`;
const broken = (cause: string) => `Connection failure: ${cause}`;

/** What curl, either wget and Python say, and Ansible's words for it. The first that matches counts. */
const WORDINGS: readonly (readonly [RegExp, string | ((complaint: string) => string)])[] = [
  [/^<urlopen error /, (complaint) => `Request failed: ${complaint}`],
  [/Connection refused/, unopened('[Errno 111] Connection refused')],
  [/No route to host|Host is unreachable/, unopened('[Errno 113] No route to host')],
  [/Network (is )?unreachable/, unopened('[Errno 101] Network is unreachable')],
  [/Temporary failure in name/, unopened('[Errno -3] Temporary failure in name resolution')],
  [/(not|n't|unable to) resolve|bad address/, unopened('[Errno -2] Name or service not known')],
  [/Connection reset by peer/, broken('[Errno 104] Connection reset by peer')],
  [/too slow|Read error \(Connection timed out|download timed out|^timed out/, broken('timed out')],
  [/^The read operation timed out/, broken],
  [/time(d )?out/i, unopened('timed out')],
  [
    /Empty reply|No data received|^Remote end closed|error getting response/,
    broken('Remote end closed connection without response'),
  ],
  [/wrong version number/, unopened('[SSL: WRONG_VERSION_NUMBER] wrong version number')],
  [
    /certificate (problem|subject name|verification failed|(OpenSSL )?verify)|cannot verify|certificate of .* (is not|has|doesn't)|certificate's owner/,
    (complaint) =>
      unopened(
        `[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: ${complaint.replace(/^.*(problem|result): /, '')}`,
      ),
  ],
];

/** Why there was no answer, in the words that playbooks look for in `until` and `failed_when`. */
export function describeFailure(complaint: string): string {
  const wording = WORDINGS.find(([pattern]) => pattern.test(complaint))?.[1] ?? `Request failed: ${complaint}`;
  return typeof wording === 'string' ? wording : wording(complaint);
}
