// The Action's entry.

import { EXIT_CODES } from '../report/groups.ts';
import { runAction } from './run.ts';

// Never process.exit(): it would drop output that the runner has not read yet.
void runAction().then((result) => {
  process.exitCode = EXIT_CODES[result];
});
