import { type ArgsOf, defineOptions, fileOptions } from 'fettle/plugin';
import { requestOptions } from '../shared/http/options.ts';
import { off, oneOf } from '../shared/specs.ts';

export const options = defineOptions(
  {
    url: { type: 'str', required: true, doc: 'An http or https URL.' },
    method: { type: 'str', default: 'GET', doc: "The request's method." },
    headers: {
      type: 'dict',
      doc: 'Further request headers. A Content-Type here replaces that of json and form-urlencoded.',
    },
    body: { type: 'raw', doc: 'What to send. Text is sent as it is, and data is encoded as body_format says.' },
    body_format: oneOf(
      ['form-urlencoded', 'json', 'raw', 'form-multipart'],
      'raw',
      'How to encode body. It also sets the Content-Type.',
    ),
    src: { type: 'str', doc: 'A file to send in place of body.' },
    remote_src: off('The files to send are on the host, and not on the controller.'),
    status_code: { type: 'list', elements: 'int', default: [200], doc: 'The statuses that count as success.' },
    return_content: off("Register the answer's body as content. JSON is always parsed into json."),
    dest: { type: 'path', doc: "A file, or a directory, on the host for the answer's body." },
    force: off('Ask for a fresh answer, whatever a cache or dest holds.'),
    follow_redirects: oneOf(
      ['all', 'no', 'none', 'safe', 'urllib2', 'yes'],
      'safe',
      'safe follows redirects of GET and HEAD only; urllib2 also those that turn a POST into a GET.',
    ),
    creates: { type: 'path', doc: 'Do nothing if this path exists.' },
    removes: { type: 'path', doc: 'Do nothing unless this path exists.' },
    timeout: { type: 'int', default: 30, doc: 'Seconds of silence after which to give up.' },
    url_username: { type: 'str', aliases: ['user'], doc: 'The user for Basic or Digest authentication.' },
    ca_path: { type: 'path', doc: 'A PEM file on the host with the certificate authorities to trust.' },
    unix_socket: { type: 'path', doc: 'Connect to this socket, whatever host the URL names.' },
    ...requestOptions,
    ...fileOptions,
  },
  { mutuallyExclusive: [['body', 'src']] },
);

export type Args = ArgsOf<typeof options>;
