import { DataGrid } from "@mui/x-data-grid";
import { createElement as h } from "react";
import { createRoot } from "react-dom/client";

const fields = Array.from({ length: 14 }, (_, column) => `c${column}`);
window.rows = Array.from({ length: 100 }, (_, row) => Object.fromEntries(fields.map((field, column) => [field, `${row}/${column}`])));
const grid = h(DataGrid, { rows: window.rows, getRowId: (row) => row.c0, columns: fields.map((field) => ({ field, width: 220 })) });
createRoot(document.querySelector("main")).render(h("div", { style: { height: 500 } }, grid));
