// Colours and aligns text, and keeps repository text from acting on a terminal.

import picocolors from 'picocolors';

export type Style = ReturnType<typeof picocolors.createColors>;

export function styleOf(color: boolean | undefined): Style {
  return picocolors.createColors(color === true);
}

/** Repository text on one line, with nothing that a terminal or a workflow runner would act on. */
export function plain(text: string): string {
  return text
    .replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) =>
      character === '\t' ? ' ' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    )
    .replace(/^(\s*):(?=:)|#(?=#\[)/g, '$&\u200b');
}

/** Rows as aligned columns. */
export function table(rows: readonly string[][], indent = ''): string[] {
  const cells = rows.map((row) => row.map(plain));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return cells.map(
    (row) =>
      indent +
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
  );
}

export function diffLines(diff: string, style: Style): string[] {
  const paint = (line: string): string =>
    /^(?:---|\+\+\+|@@) /.test(line)
      ? style.dim(line)
      : line.startsWith('+')
        ? style.green(line)
        : line.startsWith('-')
          ? style.red(line)
          : line;
  return diff.trimEnd().split(/\r?\n/).map(plain).map(paint);
}
