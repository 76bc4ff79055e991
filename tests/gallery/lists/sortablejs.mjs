import Sortable from "sortablejs";
import { drawLists, options } from "../shared/list.mjs";

for (const list of drawLists()) new Sortable(list, { group: "jobs", ...options });
