// The jobs' figures as Markdown. A row is `{application, job, outcomes}`, with an outcome for each tool.
const FIGURES = ["calls", "tokens", "seconds"];

const table = (head, lines) => [head, head.map(() => "---"), ...lines].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
const format = (key, number) => (key === "seconds" ? number.toFixed(1) : number.toLocaleString("en"));
const cells = (figures) => FIGURES.map((key) => format(key, figures[key]));
const isDone = (outcome) => outcome.passed > 0;

/** The rows that all of the tools at `indexes` finished. */
const shared = (rows, indexes) => rows.filter(({ outcomes }) => indexes.every((index) => isDone(outcomes[index])));

function total(rows, index) {
  return Object.fromEntries(FIGURES.map((key) => [key, rows.reduce((sum, { outcomes }) => sum + outcomes[index][key], 0)]));
}

function jobTable(tools, rows, rounds) {
  function cell(outcome) {
    if (outcome.untried) return "not tried";
    if (outcome.cannot) return "not done";
    if (!isDone(outcome)) return "failed";
    return cells(outcome).join(" / ") + (outcome.passed < rounds ? ` (passed ${outcome.passed} of ${rounds})` : "");
  }
  const lines = rows.map(({ application, job, outcomes }) => [application, job, ...outcomes.map(cell)]);
  return table(["application", "job", ...tools.map(({ name }) => name)], lines);
}

function applicationTable(tools, groups) {
  const lines = groups.flatMap(([application, rows]) => {
    const compared = shared(rows, [...tools.keys()]);
    return tools.map(({ name }, index) => {
      const tried = rows.filter(({ outcomes }) => !outcomes[index].untried).length;
      const finished = `${shared(rows, [index]).length} of ${tried}${tried < rows.length ? ` (${rows.length - tried} not tried)` : ""}`;
      return [application, name, finished, compared.length, ...cells(total(compared, index))];
    });
  });
  return table(["application", "tool", "jobs finished", "jobs compared", ...FIGURES], lines);
}

/** `own` and `peers` are indexes of tools. Each figure has its own best peer. */
function ratios(tools, rows, own, peers) {
  const compared = shared(rows, [own, ...peers]);
  function ratio(key) {
    if (compared.length === 0) return "";
    const [best] = peers.toSorted((a, b) => total(compared, a)[key] - total(compared, b)[key]);
    return (total(compared, own)[key] / total(compared, best)[key]).toFixed(2) + (peers.length > 1 ? ` (${tools[best].name})` : "");
  }
  return [compared.length, ...FIGURES.map(ratio)];
}

export function report(tools, rows, rounds) {
  const groups = [...Map.groupBy(rows, (row) => row.application), ["All", rows]];
  const reasons = rows.flatMap(({ application, job, outcomes }) =>
    outcomes.flatMap(({ cannot }, index) => (cannot ? [`- ${tools[index].name}, ${application}, "${job}": ${cannot}`] : [])),
  );
  const parts = [`Calls / result tokens / seconds of each job, as medians of ${rounds} round${rounds > 1 ? "s" : ""}:`, jobTable(tools, rows, rounds)];
  if (reasons.length > 0) parts.push("Not done:", reasons.join("\n"));
  parts.push("Totals, over the jobs that every tool finished:", applicationTable(tools, groups));

  const peers = [...tools.keys()].filter((index) => tools[index].isPeer);
  for (const own of [...tools.keys()].filter((index) => !tools[index].isPeer && peers.length > 0)) {
    const toBest = groups.map(([application, some]) => [application, ...ratios(tools, some, own, peers)]);
    parts.push(`${tools[own].name}, divided by the best peer. Less than 1 is better:`, table(["application", "jobs compared", ...FIGURES], toBest));
  }
  return parts.join("\n\n");
}
