import "../shared/global-jquery.mjs";
import "jquery-ui/dist/jquery-ui.js";
import { drawLists, options } from "../shared/list.mjs";

window.jQuery(drawLists()).sortable({ connectWith: "ul", ...options });
