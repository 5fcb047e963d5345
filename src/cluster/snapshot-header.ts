// The comment that opens a snapshot. It names the kinds of which the file holds every object, even if that is none.

const COMPLETE = '# It holds every object of these kinds: ';

export function snapshotHeader(kinds: readonly string[]): string {
  return `# Written by podgate snapshot. Name this file under state in .podgate.yaml.\n${COMPLETE}${kinds.join(' ')}\n`;
}

export function listedKindsIn(text: string): string[] {
  return new RegExp(`^${COMPLETE}(.*)`, 'm').exec(text)?.[1]?.trim().split(' ') ?? [];
}
