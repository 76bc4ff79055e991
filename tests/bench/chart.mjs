import { shown } from "./scoreboard.mjs";

const MEASURES = [
  "Click, ms",
  "Sign-up task, ms",
  "Start to first result, browser running, ms",
  "Tool list, tokens",
  "Whole snapshot of `Vec` docs, ms",
  "Whole snapshot of `Vec` docs, tokens",
];
const [PANEL_WIDTH, PANEL_HEIGHT, LABEL_WIDTH, LONGEST_BAR, ROW_HEIGHT] = [440, 160, 180, 190, 19];

/** An SVG of the main measures, two to a row. Each has a scale of its own, from zero. */
export function chart(scoreboard) {
  const panels = MEASURES.map((measure, place) => {
    const medians = scoreboard.medians(measure).filter(([name]) => name !== "raw CDP");
    const largest = Math.max(...medians.map(([, median]) => median));
    const bars = medians.map(([name, median], row) => {
      const [y, width] = [16 + row * ROW_HEIGHT, Math.ceil((median / largest) * LONGEST_BAR)];
      return `<text x="${LABEL_WIDTH - 8}" y="${y + 11}" text-anchor="end">${name}</text>
<rect x="${LABEL_WIDTH}" y="${y}" width="${width}" height="14" rx="2" fill="${row === 0 ? "#2f6fde" : "#b4bac4"}"/>
<text x="${LABEL_WIDTH + width + 6}" y="${y + 11}">${shown(median)}</text>`;
    });
    return `<g transform="translate(${16 + (place % 2) * PANEL_WIDTH} ${24 + (place >> 1) * PANEL_HEIGHT})">
<text y="4" font-weight="bold">${measure.replaceAll("`", "")}</text>\n${bars.join("\n")}\n</g>`;
  });
  const size = `width="${PANEL_WIDTH * 2 + 16}" height="${(PANEL_HEIGHT * MEASURES.length) / 2 + 8}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="system-ui, sans-serif" font-size="12" fill="#1c2330">
<title>Tabreins beside its peers. Shorter is better.</title>\n<rect ${size} rx="8" fill="#fff"/>\n${panels.join("\n")}\n</svg>\n`;
}
