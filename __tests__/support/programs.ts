import { findOnPath } from '../../scripts/tools/path.mjs';

/** For `it.skipIf(!has('flux'))`. CI sets PODGATE_REQUIRE_TOOLS, so that nothing is skipped there. */
export function has(name) {
  const found = findOnPath(name) !== undefined;
  if (!found && process.env.PODGATE_REQUIRE_TOOLS === '1') {
    throw new Error(`${name} is not installed; run node scripts/tools.mjs --all`);
  }
  return found;
}
