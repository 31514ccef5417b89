/** The end of a key that the SDK has made from an operation's name, a hash of its arguments and a count. */
const HASH_AND_COUNT = / [0-9a-f]{12} #\d+$/;

export function isMadeFromArguments(key: string): boolean {
  return HASH_AND_COUNT.test(key);
}

/** The name that the key was made from. Any other key is its own name. */
export function nameIn(key: string): string {
  return key.replace(HASH_AND_COUNT, "");
}
