// The figures that the project aims for, beside those of this run.
import { shown } from "./scoreboard.mjs";

const FLOOR = "raw CDP";

/** `tools` has a column for each contestant, Tabreins first, and `sizes` one for a page and for ten times that page. */
export function targetsTable(tools, { sizes, uploadMb }) {
  const figures = (board, measure) => board.medians(measure).map(([, median]) => median);
  const overFastestPeer = (measure) => {
    const [ours, ...peers] = tools.medians(measure).filter(([name]) => name !== FLOOR).map(([, median]) => median);
    return peers.length > 0 ? ours / Math.min(...peers) : NaN;
  };
  const growth = (measure) => figures(sizes, measure).reduce((small, large) => large / small);
  const evaluate = new Map(tools.medians("Evaluate, ms"));
  const rows = [
    ["Click, over the fastest peer", overFastestPeer("Click, ms"), 0.7, "×"],
    ["Fill, over the fastest peer", overFastestPeer("Fill a field, ms"), 0.7, "×"],
    ["Sign-up task, over the fastest peer", overFastestPeer("Sign-up task, ms"), 0.8, "×"],
    ["Whole snapshot of `Vec`, over the fastest peer", overFastestPeer("Whole snapshot of `Vec` docs, ms"), 0.4, "×"],
    ["Whole snapshot of the book, over the fastest peer", overFastestPeer("Whole snapshot of Rust book 4.1, ms"), 0.7, "×"],
    ["Evaluate, more than raw CDP", evaluate.get("Tabreins") - evaluate.get(FLOOR), 2.5, " ms"],
    ["Start with a browser, over the fastest peer", overFastestPeer("Start with a browser, to the first page, ms"), 1, "×"],
    ["First whole snapshot, for ten times the elements", growth("First whole snapshot, ms"), 10, "×"],
    ["Click, for ten times the elements", growth("Click, ms"), 2, "×"],
    ["Memory added by reading 150,000 elements", figures(sizes, "Memory added by reading it, MB").at(-1), 150, " MB"],
    ["Memory added by an upload of 100 MB", uploadMb, 150, " MB"],
    ["The worker's WASM", figures(tools, "Worker's WASM, MB")[0], 3.2, " MB"],
  ];
  const measured = rows.filter(([, figure]) => Number.isFinite(figure));
  const lines = measured.map(([name, figure, most, unit]) => [name, shown(figure) + unit, most + unit, figure <= most ? "yes" : "no"]);
  return [["", "measured", "target", "met"], Array(4).fill("---"), ...lines].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
