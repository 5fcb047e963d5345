import type { Command } from './command.ts';
import { auditCommand, scanCommand } from './scan.ts';

export const COMMANDS: Record<string, Command> = {
  scan: scanCommand,
  audit: auditCommand,
};
