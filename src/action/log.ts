// Writes to the job's log, where repository text must not become a workflow command.

import { randomUUID } from 'node:crypto';
import { error, info, notice, warning } from '@actions/core';
import { shortened } from '../base/words.ts';
import type { Severity } from '../report/report.ts';
import { redact } from '../scan/redact/redact.ts';

const MAX_MESSAGE = 4000;
const MAX_TITLE = 255;
const COMMANDS = { error, warning, notice };

export interface Annotation {
  level: Severity;
  title: string;
  message: string;
  file?: string;
  line?: number;
}

/** Prints text that the runner will not take for commands, whatever it holds. */
export function log(text: string): void {
  const token = randomUUID();
  info(`::stop-commands::${token}\n${redact(text).trimEnd()}\n::${token}::`);
}

/** The runner's older command form counts anywhere in a line, and the toolkit does not escape it. */
function defused(text: string): string {
  return text.replaceAll('##[', '## [').replace(/[^\P{Cc}\n]/gu, ' ');
}

export function bounded(annotation: Annotation): Annotation {
  const { title, message } = redact(annotation);
  return {
    ...annotation,
    title: shortened(defused(title), MAX_TITLE),
    message: shortened(defused(message), MAX_MESSAGE),
  };
}

export function annotate(annotation: Annotation): void {
  const { level, title, message, file, line } = bounded(annotation);
  COMMANDS[level](message, { title, file: file && defused(file), startLine: line });
}
