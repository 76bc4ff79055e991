import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";

ModuleRegistry.registerModules([AllCommunityModule]);

const fields = Array.from({ length: 21 }, (_, column) => `c${column}`);
window.rows = Array.from({ length: 2000 }, (_, row) => Object.fromEntries(fields.map((field, column) => [field, `${row}/${column}`])));
const columnDefs = fields.map((field, column) => ({ field, headerName: field, pinned: column === 0 }));
const box = document.querySelector("main");
box.style.height = "600px";
createGrid(box, { rowData: window.rows, columnDefs });
