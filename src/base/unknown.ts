// The stand-in for a value that the scan cannot know.

/** Stands in for a value that is encrypted or not in the repository. It is valid in a name, a host or a label. */
export const UNKNOWN = 'podgate-unknown';

export function isUnknown(text: string): boolean {
  return text.includes(UNKNOWN) || text.includes('ENC[');
}
