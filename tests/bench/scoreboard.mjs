/** Collects samples, and prints each measure's median, spread and ratio to the first contestant. */
export class Scoreboard {
  #names;
  #samples = new Map();

  constructor(names) {
    this.#names = names;
  }

  add(name, figures) {
    for (const [measure, value] of Object.entries(figures)) {
      if (value === undefined) continue;
      const row = this.#samples.get(measure) ?? {};
      (row[name] ??= []).push(value);
      this.#samples.set(measure, row);
    }
  }

  /** `[name, median]` for each contestant that has the measure. */
  medians(measure) {
    const row = this.#samples.get(measure) ?? {};
    return this.#names.filter((name) => row[name]).map((name) => [name, quantile(row[name], 0.5)]);
  }

  markdown() {
    const rows = [...this.#samples].map(([measure, row]) => {
      const [ours, ...peers] = this.#names.map((name) => row[name]);
      return [measure, cell(ours), ...peers.map((samples) => cell(samples, ours))];
    });
    const table = [["", ...this.#names], ...rows];
    const widths = table[0].map((_, column) => Math.max(...table.map((row) => row[column].length)));
    table.splice(
      1,
      0,
      widths.map((width) => "-".repeat(width)),
    );
    return table.map((row) => `| ${row.map((text, column) => text.padEnd(widths[column])).join(" | ")} |`).join("\n");
  }
}

function cell(samples, ours) {
  if (!samples) return "";
  const [low, median, high] = [0.25, 0.5, 0.75].map((share) => shown(quantile(samples, share)));
  const spread = low === high ? "" : ` (${low}–${high})`;
  const ratio = ours && quantile(ours, 0.5) > 0 ? `, ${shown(quantile(samples, 0.5) / quantile(ours, 0.5))}×` : "";
  return median + spread + ratio;
}

function quantile(samples, share) {
  const sorted = samples.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

export function shown(value) {
  return value.toLocaleString("en", value < 10 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 });
}
