import { spawnSync } from 'node:child_process';

// With extra certificates set, Node parses them all before it runs any script. No measured run uses the network.
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

/** CPU seconds of a command and all its children, from the shell's `times`. */
export function cpuOnce(cwd, command) {
  const script = '"$@" >/dev/null; status=$?; times; exit $status';
  const { stdout, stderr, status } = spawnSync('bash', ['-c', script, 'benchmark', ...command], {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  const children = [
    ...stdout
      .trim()
      .split('\n')
      .at(-1)
      .matchAll(/(\d+)m([\d.,]+)s/g),
  ];
  const seconds = children.reduce((sum, [, minutes, rest]) => sum + minutes * 60 + Number(rest.replace(',', '.')), 0);
  return { seconds, status, stderr };
}

/** The median of each measure. They take turns, since a shared machine's speed drifts within seconds. */
export function medians(runs, measures) {
  const rounds = Array.from({ length: runs }, () => measures.map((measure) => measure?.()));
  return measures.map(
    (measure, index) =>
      measure && rounds.map((round) => round[index]).sort((a, b) => a.seconds - b.seconds)[Math.floor(runs / 2)],
  );
}

/** Makes a Node process print its peak memory as it exits. */
export const REPORT_MEMORY =
  '--import=data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

export function peakMebibytes({ stderr }) {
  return Math.round(Number(/peak (\d+)/.exec(stderr)[1]) / 1024);
}
