/** NTLM has no other cipher, and OpenSSL 3 no longer offers this one. One key stream runs through all calls. */
export function rc4(key: Uint8Array): (data: Uint8Array) => Buffer {
  const state = Uint8Array.from({ length: 256 }, (_, index) => index);
  /** Gives the sum of the two. */
  const swap = (one: number, other: number) => {
    const [first, second] = [state[one] as number, state[other] as number];
    state[one] = second;
    state[other] = first;
    return first + second;
  };
  for (let i = 0, j = 0; i < 256; i++) {
    j = (j + (state[i] as number) + (key[i % key.length] as number)) & 255;
    swap(i, j);
  }
  let [i, j] = [0, 0];
  return (data) => {
    const result = Buffer.allocUnsafe(data.length);
    for (let at = 0; at < data.length; at++) {
      i = (i + 1) & 255;
      j = (j + (state[i] as number)) & 255;
      result[at] = (data[at] as number) ^ (state[swap(i, j) & 255] as number);
    }
    return result;
  };
}
