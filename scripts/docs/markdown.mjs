export const code = (text) => `\`${text}\``;

/** Outside code spans, `*` and `<` would be taken for markup. */
function cell(text) {
  return `${text}`
    .replace(/\s*\n\s*/g, ' ')
    .replace(/`[^`]*`|[*<]/g, (found) => (found.length > 1 ? found : `\\${found}`))
    .replaceAll('|', '\\|');
}

export function table(heads, rows) {
  return [heads, heads.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
}

export function fenced(text) {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}text\n${text.trimEnd()}\n${fence}`;
}

export function splitArguments(command) {
  return [...command.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, double, single]) => double ?? single ?? word);
}

/** Replaces what stands between `<!-- NAME -->` or `<!-- NAME: ARGS -->` and `<!-- /NAME -->`, each on its own line. */
export function fillRegions(text, regions, page) {
  const opening = `^<!-- (${Object.keys(regions).join('|')})(?:: (.*))? -->$`;
  const region = new RegExp(`${opening}([^]*?)(^<!-- /\\1 -->$|(?![^]))`, 'gm');
  return text.replace(region, (whole, name, args, body, closing) => {
    const marker = whole.slice(0, whole.length - body.length - closing.length);
    // Filling a region that was left open would swallow the prose after it.
    if (!closing || new RegExp(opening, 'm').test(body)) throw new Error(`${page}: ${marker} is never closed`);
    return `${marker}\n${regions[name](args)}\n${closing}`;
  });
}
