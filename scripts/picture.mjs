// Draws docs/comment.png: what the built Action writes for the pull request of one golden test, in GitHub's styles.
// `node scripts/picture.mjs PAGE.md PICTURE.png` draws any page. Needs Chromium on PATH, or its path in CHROMIUM.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Marked } from 'marked';

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const PULL_REQUEST = join(root, '__tests__', 'report', 'golden', 'pull-request');
/** A comment's width on a pull request, in pixels. */
const WIDTH = 846;
const DIFF_CLASSES = { '+': 'pl-mi1', '-': 'pl-md', '@': 'pl-mdr' };

/** Commits the base and the head, runs the Action on them with no token, and returns its job summary. */
function actionPage(scratch) {
  const workspace = join(scratch, 'repository');
  mkdirSync(workspace);
  const author = { NAME: 'podgate', EMAIL: 'podgate@example.com', DATE: '2026-01-01T00:00:00Z' };
  const identity = Object.entries(author).flatMap(([key, value]) =>
    ['AUTHOR', 'COMMITTER'].map((role) => [`GIT_${role}_${key}`, value]),
  );
  const PATH = [process.env.PATH, join(root, '.tools', 'bin')].join(delimiter);
  const env = { PATH, HOME: scratch, ...Object.fromEntries(identity) };
  const git = (...args) => execFileSync('git', args, { cwd: workspace, env, encoding: 'utf8' }).trim();
  git('init', '-q', '-b', 'main');
  for (const side of ['base', 'head']) {
    cpSync(join(PULL_REQUEST, side), workspace, { recursive: true });
    git('add', '-A');
    git('commit', '-qm', side);
  }
  const summary = join(scratch, 'summary.md');
  writeFileSync(summary, '');
  execFileSync(process.execPath, [join(root, 'scripts', 'bundle.mjs'), join(scratch, 'dist'), '--code-only']);
  const runner = {
    GITHUB_WORKSPACE: workspace,
    GITHUB_REPOSITORY: 'example/shop',
    GITHUB_STEP_SUMMARY: summary,
    RUNNER_TEMP: scratch,
    INPUT_BASE: git('rev-parse', 'HEAD~1'),
  };
  const { status, stdout } = spawnSync(process.execPath, [join(scratch, 'dist', 'action.js')], {
    env: { ...env, ...runner },
    encoding: 'utf8',
  });
  if (status !== 1) throw new Error(`the Action should refuse the example, and exited ${status}:\n${stdout}`);
  return readFileSync(summary, 'utf8');
}

function htmlOf(markdown) {
  const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const diffLine = (line) => `<span class="${DIFF_CLASSES[line[0]] ?? ''}">${escaped(line)}</span>`;
  const code = ({ lang, text }) =>
    lang === 'diff' && `<pre><code>${text.split('\n').map(diffLine).join('\n')}</code></pre>`;
  const styles = readFileSync(createRequire(import.meta.url).resolve('github-markdown-css/github-markdown-light.css'));
  // In a comment the text is 14 pixels high, and every line end breaks.
  return `<!doctype html><meta charset="utf-8"><style>${styles}
    body { margin: 0; width: ${WIDTH}px; overflow: hidden }
    .markdown-body { font-size: 14px; padding: 16px; border: 1px solid #d1d9e0; border-radius: 6px }</style>
    <article class="markdown-body">${new Marked({ breaks: true, renderer: { code } }).parse(markdown)}</article>
    <script>document.body.dataset.height = document.body.offsetHeight</script>`;
}

/** Returns the page's height in pixels. */
function draw(markdown, picture, scratch) {
  const page = join(scratch, 'page.html');
  writeFileSync(page, htmlOf(markdown));
  const flags = [
    ...'headless disable-gpu disable-quic no-first-run hide-scrollbars'.split(' '),
    ...'disable-background-networking disable-component-update disable-sync'.split(' '),
    ...(process.getuid?.() === 0 ? ['no-sandbox'] : []),
    `user-data-dir=${join(scratch, 'profile')}`,
  ];
  const chromium = (...more) => {
    const args = [...[...flags, ...more].map((flag) => `--${flag}`), pathToFileURL(page).href];
    return execFileSync(process.env.CHROMIUM ?? 'chromium', args, {
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: 1 << 28,
    });
  };
  const height = Number(/<body data-height="(\d+)"/.exec(chromium('dump-dom'))?.[1]);
  const scale = height > 2000 ? 1 : 2;
  chromium(`screenshot=${picture}`, `window-size=${WIDTH},${height}`, `force-device-scale-factor=${scale}`);
  return height;
}

const [source, picture = join(root, 'docs', 'comment.png')] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), 'podgate-picture-'));
try {
  if (source && process.argv.length < 4) throw new Error('usage: node scripts/picture.mjs [PAGE.md PICTURE.png]');
  const height = draw(source ? readFileSync(source, 'utf8') : actionPage(scratch), resolve(picture), scratch);
  console.log(`wrote ${picture}: ${WIDTH} by ${height} pixels`);
} catch (error) {
  console.error(error.code === 'ENOENT' && error.spawnargs ? `${error.path} is not installed` : error.message);
  process.exitCode = 2;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
