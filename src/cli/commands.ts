// Lists the subcommands.

import type { Command } from './command.ts';
import { explainCommand } from './explain.ts';
import { fixCommand } from './fix.ts';
import { initCommand } from './init.ts';
import { listCommand } from './list.ts';
import { auditCommand, scanCommand } from './scan.ts';
import { snapshotCommand } from './snapshot.ts';
import { tableCommand } from './table.ts';

export const COMMANDS: Record<string, Command> = {
  scan: scanCommand,
  audit: auditCommand,
  explain: explainCommand,
  fix: fixCommand,
  table: tableCommand,
  list: listCommand,
  init: initCommand,
  snapshot: snapshotCommand,
};
