import type { Report } from './report.ts';

export function formatJson(report: Report): string {
  // One entry a line: readable and greppable, at half the size of full indentation.
  const fields = Object.entries(report).flatMap(([key, value]) => {
    if (value === undefined) return [];
    const isList = Array.isArray(value) && value.length > 0;
    return `  ${JSON.stringify(key)}: ${isList ? `[\n${value.map((entry) => `    ${JSON.stringify(entry)}`).join(',\n')}\n  ]` : JSON.stringify(value)}`;
  });
  return `{\n${fields.join(',\n')}\n}\n`;
}
