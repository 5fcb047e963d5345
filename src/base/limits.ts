// The sizes and times past which input is unchecked.

const MIB = 1024 * 1024;

/** Past any of these, input is refused as unchecked. Each is well above what real repositories hold. */
export const LIMITS = {
  fileBytes: 128 * MIB,
  documentBytes: 32 * MIB,
  /** Each fix reads its document again. Past this there is a verdict, but no fix. */
  editedDocumentBytes: MIB / 2,
  nesting: 200,
  aliasNodes: 1_000_000,
  unitFiles: 50_000,
  archiveBytes: 128 * MIB,
  renderSeconds: 60,
  renderOutputBytes: 128 * MIB,
  renderMemoryBytes: 2048 * MIB,
  fetchSeconds: 120,
  releaseDepth: 20,
  releases: 10_000,
} as const;

export function mebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
